"""pi's tool calls and their results, which have one shape in events and in logs."""

from __future__ import annotations

import os

from builder_core.harness import table, text
from builder_core.harness.events import Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: Each call in a `codemode` script has its own events, so the script itself needs no guard.
_LOOKS_ONLY = (
    "", "grep", "find", "ls", "codemode", "tool_search",
    "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource",
)  # fmt: skip
_EXITED = "Command exited with code "


def blocks(fields: dict[str, Any], key: str = "content") -> list[dict[str, Any]]:
    found = fields.get(key)
    if isinstance(found, str):
        return [{"text": found}]
    return [block for block in found if isinstance(block, dict)] if isinstance(found, list) else []


def said(message: dict[str, Any]) -> str:
    return "\n".join(filter(None, (text(block, "text") for block in blocks(message))))


def _path(arguments: dict[str, Any]) -> str:
    """pi 1.10 drops a first "@", and takes "~/" and file URLs."""
    path = text(arguments, "path").removeprefix("@")
    if path.startswith("file://"):
        from urllib.parse import unquote

        return unquote("/" + path[len("file://") :].partition("/")[2])
    return os.path.expanduser("~") + path[1:] if path.startswith("~/") else path


def call(name: str, arguments: dict[str, Any]) -> Tool:
    tool = Tool("other", name, arguments=arguments)
    if name in ("write", "edit"):
        tool.kind, tool.paths = "edit", [_path(arguments)]
        edits = blocks(arguments, "edits")
        tool.old = "\n".join(text(edit, "oldText") for edit in edits)
        tool.new = "\n".join(text(edit, "newText") for edit in edits) or text(arguments, "content")
    elif name == "read":
        tool.reads = _path(arguments)
    elif name.startswith("mcp__"):
        tool.kind = "mcp"
        tool.server, _, tool.name = name[len("mcp__") :].partition("__")
    elif name in _LOOKS_ONLY:
        pass
    elif name == "bash" or text(arguments, "command"):
        tool.kind, tool.command = "shell", text(arguments, "command")
    else:  # an extension's. Its first word can be the verb, so the name stays whole
        tool.kind, tool.server = "mcp", name.partition("_")[0]
    return tool


def note_result(tool: Tool, result: dict[str, Any]) -> None:
    tool.output, tool.passed = said(result), result.get("isError") is not True
    if tool.kind != "shell":
        return
    own = text(next(iter(blocks(result)), {}), "text")  # an extension's text comes after it
    tool.output = text(table(result, "structuredContent"), "output") or own
    if not tool.passed:
        code = own.rpartition("\n")[2].removeprefix(_EXITED)
        if own.endswith(_EXITED + code) and code.isdecimal() and len(code) < 4:
            tool.set_exit(int(code))
        else:  # a timeout, an abort or a refusal
            tool.was_cut = True
