"""With no Python the launcher blocks nothing, and the soul arrives wherever the launcher exists."""

import json
import os
import shutil
import sys

import pytest

from builder_core import __version__
from builder_core.harness import registry
from builder_core.harness.events import KINDS, Event, Verdict
from builder_core.plugin import install
from builder_core.soul import text
from support.machine import HARNESSES, context

each_harness = pytest.mark.parametrize("harness", HARNESSES)


def copy_plugin(machine, name="plugin"):
    install.write(str(machine.root / name))
    machine.launcher = machine.root / name / "bin" / "builder"
    return machine.root / name


def assert_soul_and_no_guards(machine, harness, cause):
    given = machine.start_text(harness)
    assert given == f"{text.soul()}\n\nThe guards of builder are off, because {cause}"
    for kind in KINDS[2:]:
        silence = registry.adapter(harness).render(Event(kind), Verdict())
        assert machine.hook(kind, harness) == (silence and silence + "\n")


@each_harness
def test_with_no_python(machine, harness):
    machine.env["PATH"] = str(machine.root / "empty")
    assert_soul_and_no_guards(
        machine, harness, "no Python 3.9 or later is on PATH. Install python3."
    )
    assert "Install python3" in machine.builder("doctor", code=1).stderr


def test_with_no_python_a_resume_is_silent_and_a_subagent_gets_the_rules(machine):
    machine.env["PATH"] = ""
    assert machine.start_text(fields={"source": "resume"}) == ""
    assert context(machine.hook("subagent-start")) == text.subagent_rules()


def test_a_python_that_is_too_old_is_passed_over(machine):
    (machine.bin / "python3").unlink()
    pretend = "import sys; sys.version_info = (3, 8, 0); exec(sys.argv[1])"
    machine.program("python3", f'exec "{sys.executable}" -c "{pretend}" "$6"')
    machine.env["PATH"] = str(machine.bin)
    assert "no Python 3.9 or later" in machine.start_text()
    (machine.bin / "python3.12").symlink_to(os.path.realpath(sys.executable))
    assert text.mapping("claude") in machine.start_text()


@each_harness
def test_with_only_the_launcher_left(machine, harness):
    plugin = copy_plugin(machine)
    for name in ("packages", "skills", "hooks"):
        shutil.rmtree(plugin / name)
    assert_soul_and_no_guards(
        machine, harness, "some of its files are gone. Install the plugin again."
    )


@pytest.mark.parametrize("gone", ["builder-claude", "builder-core/src/builder_core/record"])
def test_with_some_files_gone(machine, gone):
    shutil.rmtree(copy_plugin(machine) / "packages" / gone)
    start = machine.run(
        machine.launcher, "hook", "session-start", "--harness", "claude", stdin="{}"
    )
    assert start.returncode == 0 and text.soul() in context(start.stdout)
    call = json.dumps({"tool_name": "Bash", "tool_input": {"command": "ls"}})
    tool = machine.run(machine.launcher, "hook", "pre-tool", "--harness", "claude", stdin=call)
    assert (tool.returncode, tool.stdout) == (0, "")


def test_a_shim_runs_once(machine):
    shims, calls = machine.root / "shims", machine.root / "calls"
    script = f'#!/bin/sh\necho >>"{calls}"\nexec "{sys.executable}" "$@"\n'
    machine.write(shims / "python3", script).chmod(0o755)
    (shims / "mkdir").symlink_to(shutil.which("mkdir"))
    for _ in range(3):
        assert text.mapping("claude") in machine.start_text(env={"PATH": shims})
    assert calls.read_text() == "\n"


@pytest.mark.parametrize("stored", ["/no/such/python\n", "", "/\n"])
def test_a_stale_interpreter_path_is_replaced(machine, stored):
    machine.write(machine.home / ".cache/builder/python", stored)
    assert text.mapping("claude") in machine.start_text()


def test_a_python_in_the_repository_is_not_run(machine):
    machine.write("python3", "#!/bin/sh\necho >ran\n").chmod(0o755)
    machine.start_text(env={"PATH": f".::{machine.env['PATH']}"})
    assert not (machine.repo / "ran").exists()


def agent_command(given):
    return given.split("in place of the word builder: ")[1].splitlines()[0]


@pytest.mark.parametrize("home", ["home", "/dev/null/read-only", None])
def test_the_agent_can_run_its_command_from_any_folder_and_home(machine, home):
    copy_plugin(machine, "l'été [1] $x")
    machine.env.update(LANG="C", HOME=machine.home if home == "home" else home)
    if home is None:  # Python would use the home of the account
        machine.env.update({f"XDG_{n}_HOME": machine.home for n in ("CONFIG", "CACHE", "DATA")})
    given = machine.start_text("codex")
    assert given.startswith(text.soul())
    called = machine.run("sh", "-c", agent_command(given) + " --version")
    assert called.stdout == f"builder {__version__}\n"


def test_the_agents_command_survives_an_upgrade_in_mid_session(machine):
    old = copy_plugin(machine, f"cache/{__version__}")
    command = agent_command(machine.start_text("codex"))
    old.rename(old.with_name("99.0.0"))
    assert machine.run("sh", "-c", f"{command} --version").returncode == 0


def test_the_launcher_works_through_a_link(machine):
    (machine.bin / "builder").symlink_to(machine.launcher)
    assert machine.run("sh", "-c", "builder --version").stdout == f"builder {__version__}\n"


def test_a_tooling_command_in_a_plugin_copy_says_how_to_install(machine):
    assert "uv tool install" in machine.builder("verify", code=1).stderr
