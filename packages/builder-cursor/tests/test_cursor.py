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
