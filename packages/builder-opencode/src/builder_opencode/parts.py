"""The parts of an opencode message as turns."""

from __future__ import annotations

import json
import os
import re

from builder_core.harness import table, text
from builder_core.harness.transcripts import Todo, ToolCall
from builder_opencode import adapter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ARGUMENTS_LENGTH = 500
#: `opencode run` puts quotes around an argument that has a space.
_QUOTED = r'"(?=.* )(.*)"'
_SKILL_BODY = "\nBase directory for this skill: "


def typed(part: dict[str, Any]) -> str:
    """What a person typed, in a text part of a top-level session's user message."""
    said = text(part, "text")
    if part.get("type") != "text" or part.get("synthetic") or _SKILL_BODY in said:
        return ""
    quoted = re.fullmatch(_QUOTED, said, re.DOTALL)
    if quoted and '"' not in quoted[1].replace('\\"', ""):
        return quoted[1].replace('\\"', '"')
    return said


def cut_by(message: dict[str, Any]) -> str | None:
    """The cause, if the model's provider refused the request of this reply."""
    error = table(message, "error")
    if error.get("name") != "APIError":
        return None
    data = table(error, "data")
    if data.get("statusCode") == 402 or re.search("(?i)credit|quota", text(data, "message")):
        return "credit"
    return "rate_limit" if data.get("statusCode") == 429 else "error"


def todos(part: dict[str, Any]) -> tuple[Todo, ...] | None:
    state = table(part, "state")
    items = table(state, "input").get("todos")
    is_written = part.get("tool") == "todowrite" and state.get("status") == "completed"
    if not is_written or not isinstance(items, list):
        return None
    found = (Todo(text(i, "content"), text(i, "status")) for i in items if isinstance(i, dict))
    return tuple(item for item in found if item.state != "cancelled")


def call(part: dict[str, Any], cwd: str = "") -> ToolCall:
    name, state = text(part, "tool"), table(part, "state")
    arguments = table(state, "input")
    hook = {"input": {"tool": name, "args": arguments}, "output": state}
    tool = adapter.parse("post-tool", hook).tool
    is_mcp = tool.kind == "shell" and "_" in name  # SERVER_TOOL, with an argument `command`
    found = ToolCall("mcp" if is_mcp else tool.kind, name, paths=tuple(filter(None, tool.paths)))
    if found.kind in ("shell", "edit"):
        found.input = tool.command or " ".join(found.paths)
    else:
        found.input = json.dumps(arguments, ensure_ascii=False)[:_ARGUMENTS_LENGTH]
    if state.get("status") == "error":
        found.output, found.passed = text(state, "error"), False
    elif state.get("status") == "completed":  # a command that timed out has no exit code
        found.output, found.passed = tool.output, tool.passed if found.kind == "shell" else True
    if found.kind == "shell":
        folder = os.path.join(cwd, tool.cwd)
        found.cwd = os.path.normpath(folder) if folder else None
        found.was_cut = tool.was_cut or state.get("status") == "error"  # it was refused or aborted
    return found
