"""What a hook script that was written for Claude Code reads."""

from __future__ import annotations

from typing import Any

from builder_core.harness import scripts
from builder_core.harness.events import Event

MORE_EVENTS: dict[str, str] = {}
ROOT_VARIABLES: tuple[str, ...] = ("CLAUDE_PROJECT_DIR",)
IDLE_OPTIONS: tuple[str, ...] = ("statusMessage", "description", "shell")
PLAIN_TEXT: tuple[str, ...] = ("session-start", "prompt")
SECONDS = 600
FAILURE_DENIES = False

_NAMES = {
    name.lower(): name
    for name in ("Glob", "Grep", "Skill", "TodoWrite", "WebFetch", "WebSearch", "Agent")
} | {"task": "Agent", "subagent": "Agent"}
_ALIASES = {"Agent": "Task"}


def _edit(edit: scripts.Edit) -> tuple[str, dict[str, Any]]:
    if edit.is_whole:
        return "Write", {"file_path": edit.path, "content": edit.new}
    return "Edit", {"file_path": edit.path, "old_string": edit.old, "new_string": edit.new}


def _calls(event: Event) -> list[tuple[str, dict[str, Any]]]:
    tool = event.tool
    if tool.kind == "shell":
        return [("Bash", {"command": tool.command})]
    if tool.kind == "edit":
        return [_edit(edit) for edit in scripts.edits(event)]
    if tool.kind == "mcp":
        return [(f"mcp__{tool.server}__{tool.name}", tool.arguments)]
    if tool.reads:
        return [("Read", {"file_path": scripts.absolute(event, tool.reads)})]
    return [(_NAMES.get(tool.name.lower(), tool.name), tool.arguments)]


def payloads(event: Event, on: str, matcher: str, root: str) -> list[dict[str, Any]]:
    fields, tool = scripts.common_fields(event, on), event.tool
    if not event.kind.endswith("-tool"):
        return [fields] if "source" not in fields or scripts.fits(matcher, fields["source"]) else []
    found = []
    for name, given in _calls(event):
        call = {**fields, "tool_name": name, "tool_input": given, "tool_use_id": tool.id}
        if event.kind == "post-tool":
            streams = {"stdout": tool.output, "stderr": "", "interrupted": tool.was_cut}
            path = given.get("file_path")
            call["tool_response"] = {"filePath": path} if tool.kind == "edit" else streams
        if scripts.fits(matcher, name, _ALIASES.get(name, name)):
            found.append(call)
    return found
