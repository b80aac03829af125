"""A port from another author must not break builder, and gets the same guard."""

import json

import pytest

from support import toy

ADAPTER = """
from builder_core.harness import defaults

NAME, TITLE, PROGRAMS, MARKERS, SHARED_HOOKS, ASKS = "port", "Port", ("port",), (), False, True
signs = defaults.signs

def parse(kind, fields):
    raise KeyError("call")

def render(event, verdict):
    return verdict.hold
"""
SURFACE = "from builder_cursor.surface import SURFACE"
FAULTS = ["import no_such_module", "def (", "raise SystemExit(3)"]


def add_port(machine, **modules):
    for name, source in {"adapter": ADAPTER, "installer": "", **modules}.items():
        machine.write(machine.root / f"more/builder_port/{name}.py", source)
    machine.env["PYTHONPATH"] = machine.root / "more"


@pytest.mark.parametrize(
    ("module", "fault"), [*zip(("__init__", "adapter", "surface"), FAULTS), ("setup", FAULTS[0])]
)
def test_init_and_sync_skip_a_port_that_does_not_import(machine, module, fault):
    add_port(machine, **{"surface": SURFACE, module: fault})
    machine.program("claude", "true")
    said = [machine.tooling("init").stderr]
    machine.write("builder.json", json.dumps({"harnesses": ["claude"]}))
    said.append(machine.tooling("sync").stderr)
    if module != "setup":
        assert [text.count("builder_port does not load") for text in said] == [1, 1]


@pytest.mark.parametrize(
    "module", ["__init__", "adapter", "installer", "setup", "surface", "manifest", "transcript"]
)
def test_install_goes_on_beside_a_port_that_does_not_import(machine, module):
    add_port(machine, **{module: FAULTS[0]})
    machine.program("cursor-agent", "echo 1.0")
    machine.tooling("install")
    assert (machine.home / ".cursor/plugins/local/builder/bin/builder").is_file()


@pytest.mark.parametrize("module", ["adapter", "installer"])
def test_install_of_that_port_gives_the_cause(machine, module):
    add_port(machine, **{module: FAULTS[0]})
    machine.program("port", "echo 1.0")
    done = machine.tooling("install", "port", code=1)
    assert "builder_port does not load" in done.stdout + done.stderr
    assert "no_such_module" in done.stdout + done.stderr


@pytest.mark.parametrize("module", ["adapter", "surface"])
def test_sync_for_that_port_gives_the_cause_and_writes_nothing(machine, module):
    add_port(machine, **{"surface": SURFACE, module: FAULTS[0]})
    machine.write("builder.json", json.dumps({"harnesses": ["port"]}))
    said = machine.tooling("sync", code=1).stderr
    assert "builder_port does not load" in said and "There is no adapter" not in said
    assert machine.git("status", "--porcelain") == "?? builder.json"


@pytest.mark.parametrize("raw", ['{"call": {"run": "git push"}}', '{"call": {"run": "git pu', "[]"])
def test_a_call_that_builder_cannot_judge_is_held_whatever_its_keys(machine, raw):
    add_port(machine)
    held = machine.tooling("hook", "pre-tool", "--harness", "port", stdin=raw).stdout
    assert "could not check it" in held


def test_an_error_in_core_holds_the_call_of_a_port_with_other_keys(machine):
    machine.env["PYTHONPATH"] = toy.HERE

    def answer(command):
        raw = json.dumps({"call": {"run": command}})
        return machine.tooling("hook", "pre-tool", "--harness", "toy", stdin=raw).stdout

    assert (answer("ls"), machine.failures()) == ("", [])
    assert "could not check it" in answer(7)  # the toy passes it on, and core cannot read it
    assert len(machine.failures()) == 1


def test_a_team_hook_for_a_port_with_no_project_files_gives_the_cause(machine):
    machine.env["PYTHONPATH"] = toy.HERE
    words = ["run-hook", "toy", "pre-tool", "x", "--run", "true"]
    done = machine.tooling(*words, stdin='{"call": {"run": "ls"}}', code=1)
    assert "Toy has no project files" in done.stderr


def test_a_port_whose_signs_fails_does_not_open_the_guard_of_another(machine):
    add_port(machine, adapter=ADAPTER + "def signs(fields): raise KeyError('mark')")
    machine.git("remote", "add", "origin", "https://example.invalid/repo.git")
    call = {"tool_name": "Bash", "tool_input": {"command": "git push origin main"}}
    done = machine.tooling("hook", "pre-tool", "--harness", "claude", stdin=json.dumps(call))
    assert '"permissionDecision": "ask"' in done.stdout and done.stderr == ""
