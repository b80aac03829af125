"""A guard that dies or stalls holds the call, and the person has a way on."""

import json
import os
import re
import shutil
import sys

import pytest

from builder_core.harness import registry
from builder_core.harness.events import Event, Verdict
from support.machine import HARNESSES, ROOT

CALL = json.dumps({"tool_name": "Bash", "tool_input": {"command": "ls"}})


def store_python(machine, script):
    machine.program("faulty", script)
    machine.write(machine.home / ".cache/builder/python", f"{machine.bin / 'faulty'}\n")


def guard(machine, harness="claude", script="kill -9 $$", **options):
    if script:
        store_python(machine, script)
    words = ("hook", "pre-tool", "--harness", harness)
    done = machine.run(machine.launcher, *words, stdin=CALL, **options)
    assert done.returncode == 0
    return done.stdout


def reason(answer):
    return json.loads(answer)["hookSpecificOutput"]["permissionDecisionReason"]


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_python_that_dies_holds_the_call_in_each_shape(machine, harness):
    why = reason(guard(machine))
    assert "status 137" in why
    refusal = registry.adapter(harness).render(Event("pre-tool"), Verdict(deny=why))
    assert json.loads(guard(machine, harness)) == json.loads(refusal)
    last = (machine.home / ".config/builder/hooks.log").read_text().splitlines()[-1]
    assert re.fullmatch(rf"\d+\t{harness}\tpre-tool\t.*status 137\.", last)


@pytest.mark.parametrize("trap", ["", "trap '' ALRM;"])
def test_a_stall_ends_at_the_deadline(machine, trap):
    os.mkfifo(machine.root / "pipe")
    script = f'{trap} exec "{sys.executable}" "$@" <>"{machine.root}/pipe"'
    answer = guard(machine, script=script, env={"BUILDER_GUARD_SECONDS": "1"})
    assert "did not answer by its deadline" in reason(answer)


def test_a_good_python_on_path_takes_over_after_one_hold(machine):
    assert guard(machine, script="exit 1")
    assert guard(machine, script=None) == ""


@pytest.mark.parametrize("script", ["exit 1", "kill -9 $$"])
def test_the_only_python_dies_on_each_call(machine, script):
    store_python(machine, script)
    machine.env["PATH"] = ""
    assert all(reason(guard(machine, script=None)) for _ in range(2))
    assert "holds each tool call" in machine.start_text()


@pytest.mark.parametrize(("script", "is_held"), [("kill -9 $$", True), ("exit 1", False)])
def test_on_a_first_run_a_crash_holds_and_a_stub_is_no_python(machine, script, is_held):
    machine.write(machine.root / "only/python3", f"#!/bin/sh\n{script}\n").chmod(0o755)
    assert bool(guard(machine, script=None, env={"PATH": machine.root / "only"})) == is_held


@pytest.mark.parametrize("name", ["plain", "a b $x é", "it's", 'q"\\', "new\nline"])
def test_the_way_on_works_with_no_python(machine, name):
    machine.env["BUILDER_HOME"] = machine.root / name
    (way_on,) = re.findall(r"`(mkdir .*?)`", reason(guard(machine)))
    assert machine.run("sh", "-c", way_on).returncode == 0
    assert guard(machine) == ""
    machine.builder("on", "guard", "--everywhere")
    assert guard(machine)


@pytest.mark.parametrize("part", [(), ("guard",)])
def test_a_switch_for_one_repository_covers_its_worktrees_and_no_other(machine, part):
    tree, other = machine.root / "tree", machine.root / "other"
    for words in (
        ("commit", "--allow-empty", "-m", "start"),
        ("worktree", "add", tree),
        ("init", other),
    ):
        assert machine.run("git", *words).returncode == 0
    (tree / "deep").mkdir()
    machine.builder("off", *part)
    assert guard(machine) == ""
    for folder, is_held in ((tree / "deep", False), (other, True), (machine.root, True)):
        assert bool(guard(machine, env={"CLAUDE_PROJECT_DIR": folder})) == is_held


def test_another_parts_switch_leaves_the_guard_on(machine):
    machine.builder("off", "soul", "--everywhere")
    assert guard(machine)


@pytest.mark.parametrize("harness", ["claude", "codex", "copilot", "cursor"])
def test_a_launcher_that_fails_blocks_and_one_that_is_gone_does_not(machine, harness):
    event = "preToolUse" if harness == "cursor" else "PreToolUse"
    (entry,) = json.loads((ROOT / f"hooks/{harness}.json").read_bytes())["hooks"][event]
    (handler,) = entry.get("hooks", [entry])
    root = machine.root / "cache/1.0.0"
    machine.write(root / "bin/builder", "#!/bin/sh\nkill -9 $$\n").chmod(0o755)
    env = {f"{prefix}PLUGIN_ROOT": root for prefix in ("", "CLAUDE_", "CURSOR_")}
    assert machine.run("sh", "-c", handler["command"], env=env).returncode
    shutil.rmtree(root)
    gone = machine.run("sh", "-c", handler["command"], env=env)
    silence = registry.adapter(harness).render(Event("pre-tool"), Verdict())
    assert (gone.returncode, gone.stdout.strip()) == (0, silence)
