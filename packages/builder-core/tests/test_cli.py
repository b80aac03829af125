"""Wrong calls, help, and doctor."""

import shutil

import pytest

from builder_core.commands import routes
from support.machine import HARNESSES


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["docter"], "Try `builder doctor`."),
        (["dev"], "`builder dev generate`"),
        (["doctor", "vim"], f"Name one of: {', '.join(HARNESSES)}."),
        (["off", "--all"], "See `builder off --help`."),
        (["dev", "generate"], "not in a checkout"),
    ],
)
def test_a_wrong_call_exits_2_with_the_fix(machine, words, said):
    assert said in machine.tooling(*words, code=2).stderr


def test_help_lists_each_command(machine):
    printed = machine.builder("--help").stdout
    assert [name for name in routes.ROUTES if f"  {name} " not in printed] == []


def test_a_home_that_cannot_be_written_gives_a_fix(machine):
    assert "you can write there" in machine.builder("off", env={"HOME": "/dev/null"}, code=1).stderr


def test_install_with_no_harness_names_them(machine):
    assert "claude, codex" in machine.tooling("install", code=1).stderr
    assert "cannot start" in machine.tooling("install", "codex", code=1).stderr
    assert list(machine.home.glob(".local/share/builder/plugins/*")) == []


def test_doctor_on_a_bare_machine(machine):
    printed = machine.builder("doctor", code=1).stdout
    assert "Claude Code: not found" in printed and "fix: Install one of these" in printed


def test_doctor_reports_failures_and_skill_collisions(machine):
    machine.tooling("install", "cursor")
    machine.builder("doctor", "cursor")
    machine.hook("session-start", "cursor", stdin="")
    skill = machine.write(".agents/skills/mine/SKILL.md", "\ufeff---\r\nname: Builder\r\n---\r\n")
    (report,) = machine.json("doctor", "cursor", code=1)["harnesses"]
    assert report["skill_collisions"] == [{"name": "builder", "path": str(skill.parent)}]
    assert report["last_hook"] and report["failures"][0]["event"] == "session-start"
    assert [bool(problem["fix"]) for problem in report["problems"]] == [True, True]


@pytest.mark.parametrize("script", ["echo rubbish", "exit 3", "echo 1.2.3", "echo '[1.5]'"])
def test_doctor_says_unknown_when_a_harness_gives_no_answer(machine, script):
    (machine.home / ".codex").mkdir()
    for name in ("claude", "codex"):
        machine.program(name, script)
    for report in machine.json("doctor", "claude", "codex", code=1)["harnesses"]:
        assert (report["found"], report["installed"]) == (True, None) and report["problems"]


def test_doctor_finds_a_plugin_whose_files_are_gone(machine):
    machine.tooling("install", "cursor")
    shutil.rmtree(machine.home / ".local/share/builder/plugins/cursor/packages")
    assert "the guards are off" in machine.builder("doctor", "cursor", code=1).stdout
    machine.tooling("install", "cursor")
    machine.builder("doctor", "cursor")


def test_in_a_deleted_folder_it_says_so(machine):
    script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" decisions'
    result = machine.run("sh", "-c", script, machine.launcher)
    assert result.returncode == 1 and "This folder no longer exists" in result.stderr
