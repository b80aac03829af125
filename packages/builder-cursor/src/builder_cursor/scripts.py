"""What a hook script that was written for Cursor reads, from its documented contract."""

from __future__ import annotations

import re
from typing import Any

from builder_core.harness import dumps, scripts
from builder_core.harness.events import Event

MORE_EVENTS = {
    "beforeShellExecution": "pre-tool",
    "beforeMCPExecution": "pre-tool",
    "beforeReadFile": "pre-tool",
    "afterShellExecution": "post-tool",
    "afterMCPExecution": "post-tool",
    "afterFileEdit": "post-tool",
}
ROOT_VARIABLES: tuple[str, ...] = ("CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR")
IDLE_OPTIONS: tuple[str, ...] = ("description", "loop_limit", "failClosed")
PLAIN_TEXT: tuple[str, ...] = ()
SECONDS = 60
FAILURE_DENIES = False


def _calls(event: Event) -> list[tuple[str, dict[str, Any]]]:
    tool = event.tool
    if tool.kind == "shell":
        return [("Shell", {"command": tool.command, "cwd": scripts.folder(event)})]
    if tool.kind == "edit":
        return [("Write", {"file_path": e.path, "content": e.new}) for e in scripts.edits(event)]
    if tool.reads:
        return [("Read", {"file_path": scripts.absolute(event, tool.reads)})]
    return [(f"MCP:{tool.name}" if tool.kind == "mcp" else tool.name, tool.arguments)]


def _heard(event: Event, on: str) -> list[tuple[str, dict[str, Any]]]:
    """The fields of each payload, with the text that a matcher sees."""
    tool = event.tool
    if on.endswith("ShellExecution"):
        fields = {"command": tool.command, "output": tool.output}
        return [(tool.command, fields)] if tool.kind == "shell" else []
    if on.endswith("MCPExecution"):
        fields = {"tool_name": tool.name, "mcp_server_name": tool.server}
        fields["tool_input"] = dumps(tool.arguments)
        return [(f"MCP:{tool.name}", fields)] if tool.kind == "mcp" else []
    if on == "beforeReadFile":
        return [("Read", {"file_path": scripts.absolute(event, tool.reads)})] if tool.reads else []
    if on == "afterFileEdit":
        return [
            ("Write", {"file_path": path, "edits": [{"old_string": old, "new_string": new}]})
            for path, old, new, _ in scripts.edits(event)
        ]
    result = {"tool_output": dumps({"output": tool.output})} if event.kind == "post-tool" else {}
    return [
        (name, {"tool_name": name, "tool_input": given, "tool_use_id": tool.id, **result})
        for name, given in _calls(event)
    ]


def payloads(event: Event, on: str, matcher: str, root: str) -> list[dict[str, Any]]:
    fields = scripts.common_fields(event, on)
    fields.update(conversation_id=event.session, workspace_roots=[root], model=event.model)
    if event.kind == "stop":
        fields.update(status="completed", loop_count=int(event.stop_was_blocked))
    if not event.kind.endswith("-tool"):
        return [fields]
    heard = _heard(event, on)
    return [
        {**fields, **more} for seen, more in heard if matcher == "*" or re.search(matcher, seen)
    ]
