"""Antigravity's payloads and answers for a team's hooks, from public descriptions. Never run."""

from __future__ import annotations

from builder_core.harness import dumps, table, text
from builder_core.harness.events import Event, Tool, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "antigravity"
TITLE = "Antigravity"
PROGRAMS: tuple[str, ...] = ("agy",)
SHARED_HOOKS = False

SHELL = "run_command"
EDITS = ("write_to_file", "replace_file_content", "multi_replace_file_content")


def _tool(call: dict[str, Any]) -> Tool:
    name, arguments = text(call, "name"), table(call, "args")
    tool = Tool("other", name, arguments=arguments)
    if name == SHELL:
        tool.kind, tool.cwd = "shell", text(arguments, "Cwd")
        tool.command = text(arguments, "CommandLine")
    elif name in EDITS:
        tool.kind, tool.paths = "edit", [text(arguments, "TargetFile")]
    elif name == "view_file":
        tool.reads = text(arguments, "AbsolutePath")
    elif name == "call_mcp_tool":
        tool.kind, tool.server = "mcp", text(arguments, "ServerName")
        tool.name = text(arguments, "ToolName")
        tool.arguments = table(arguments, "Arguments") or arguments
    return tool


def parse(kind: str, fields: dict[str, Any]) -> Event:
    roots = fields.get("workspacePaths")
    return Event(
        kind,
        session=text(fields, "conversationId"),
        cwd=roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else "",
        transcript=text(fields, "transcriptPath"),
        tool=_tool(table(fields, "toolCall")),
    )


def render(event: Event, verdict: Verdict) -> str:
    if event.kind == "pre-tool":
        # An object with no decision denies the call, and "allow" can skip the person's approval.
        return dumps({"decision": "deny", "reason": verdict.deny}) if verdict.deny else ""
    if event.kind == "session-start" and verdict.context:
        return dumps({"injectSteps": [{"ephemeralMessage": verdict.context}]})
    return "{}"
