"""Cursor's documented contract. No test here runs Cursor."""

import json

import pytest

from builder_core.soul import text
from builder_cursor import adapter
from support.machine import ROOT, payload


def test_the_hooks_file_command_gives_additional_context(machine):
    hooks = json.loads((ROOT / "hooks/cursor.json").read_bytes())
    (entry,) = hooks["hooks"]["sessionStart"]
    fields = json.dumps(payload("cursor", "session-start", "startup"))
    # One of Cursor's transports appends the payload as a here-document.
    script = f"{entry['command']} <<'END'\n{fields}\nEND"
    answer = json.loads(machine.run("sh", "-c", script, env={"CURSOR_PLUGIN_ROOT": ROOT}).stdout)
    assert hooks["version"] == 1 and list(answer) == ["additional_context"]
    assert text.mapping("cursor") in answer["additional_context"]


def test_a_hook_from_the_claude_plugin_answers_in_cursors_shape_once(machine):
    fields = json.dumps(payload("cursor", "session-start", "startup"))
    first, second = (machine.hook("session-start", h, stdin=fields) for h in ("claude", "cursor"))
    assert text.mapping("cursor") in json.loads(first)["additional_context"]
    assert second == "{}\n"


def test_install_copies_the_plugin_and_uninstall_removes_it(machine):
    local = machine.home / ".cursor/plugins/local/builder"
    assert "plugin screen" in machine.tooling("install", "Cursor").stdout
    machine.launcher = local / "bin/builder"
    assert machine.start_text("cursor").startswith(text.soul())
    machine.builder("uninstall")
    assert not local.exists()


def test_another_plugin_of_the_same_name_stays(machine):
    theirs = machine.write(machine.home / ".cursor/plugins/local/builder/notes.md", "mine")
    for command in ("install", "uninstall"):
        assert "Move it" in machine.tooling(command, "cursor", code=1).stderr
    assert theirs.read_text() == "mine"


@pytest.mark.parametrize("kind", ["error", "timeout", "permission_denied"])
def test_a_failure_has_its_output_and_is_told_from_a_cut(kind):
    call = {"tool_name": "Shell", "tool_input": {"command": "make", "working_directory": "/r"}}
    end = {"hook_event_name": "postToolUseFailure", "failure_type": kind, "error_message": "red"}
    tool = adapter.parse("post-tool", {**call, **end}).tool
    assert (tool.cwd, tool.output, tool.passed) == ("/r", "red", False)
    assert tool.was_cut == (kind != "error")


def test_a_hold_has_one_text_for_the_person_and_one_for_the_agent(session):
    cursor = session("cursor")
    code = cursor.code("git push")
    answer = cursor.hook("pre-tool", cursor.last_call)
    assert f"To allow it once, type: yes {code}" in answer["user_message"]
    assert "no other route" in answer["user_message"]
    assert "End your turn" in answer["agent_message"]
    assert "End your turn" not in answer["user_message"]


@pytest.mark.parametrize("counts", [(0, 1, 0, 1), (0, 1, 1, 2), (0, None, 0, None)])
def test_each_turn_gets_one_nudge_with_one_generation_id_and_any_loop_count(
    machine, session, counts
):
    cursor, same = session("cursor"), {"generation_id": "s1"}
    for turn, (first, second) in enumerate((counts[:2], counts[2:])):
        cursor.hook("prompt", {**same, "prompt": "Go on."})
        cursor.write(machine.repo / "a.py")
        machine.write("a.py", f"a = {10**turn}\n")
        cursor.finish()
        stop = {**same, "status": "completed", "loop_count": first}
        assert "followup_message" in cursor.hook("stop", stop)
        assert cursor.hook("stop", stop) == {}  # a second copy of the hook
        assert second is None or cursor.hook("stop", {**stop, "loop_count": second}) == {}


def test_the_start_text_comes_again_after_compaction(session):
    assert "preCompact" in json.loads((ROOT / "hooks/cursor.json").read_bytes())["hooks"]
    cursor = session("cursor")
    assert cursor.hook("pre-compact", {"trigger": "auto"}) == {}
    cursor.shell("ls")
    assert text.soul() in cursor.finish()["additional_context"]
