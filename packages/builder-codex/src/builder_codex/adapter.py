"""Codex CLI's hook payloads, answers and paths."""

from __future__ import annotations

import os

from builder_core.basics import paths
from builder_core.basics.events import Event, Tool, Verdict, patch_paths
from builder_core.basics.payload import dumps, table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "codex"
TITLE = "Codex CLI"
PROGRAMS: tuple[str, ...] = ("codex",)
MARKERS: tuple[str, ...] = ("CODEX_THREAD_ID", "CODEX_SESSION_ID")
SHARED_HOOKS = False
SKILL_NAMESPACE = True
ASKS = False  # an answer of "ask" lets the call run
NOTIFY_TOOL: str | None = "send_message_to_user_async"

EVENTS = {
    "SessionStart": "session-start",
    "SubagentStart": "subagent-start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "pre-tool",
    "PostToolUse": "post-tool",
}
_SOURCES = {"resume": "resume", "fork": "resume", "compact": "compact"}


def config_folder() -> str:
    return paths.folder("CODEX_HOME", "~/.codex")


def skill_folders(project: str) -> list[str]:
    places = (config_folder(), os.path.expanduser("~/.agents"), os.path.join(project, ".agents"))
    return [os.path.join(place, "skills") for place in places]


def signs(fields: dict[str, Any]) -> bool:
    return False  # only the flag in hooks/codex.json says that a payload is from Codex


def _is_exec(rollout: str) -> bool:
    """No payload says that a run is headless. The first line of its rollout does."""
    if not os.path.isfile(rollout):
        return False
    with open(rollout, "rb") as file:
        return b'"source":"exec"' in file.readline(1_000_000).replace(b": ", b":")


def _tool(fields: dict[str, Any]) -> Tool:
    """A call inside code mode arrives like any other. No payload has the call's own folder."""
    name, arguments = text(fields, "tool_name"), table(fields, "tool_input")
    tool = Tool("other", name, id=text(fields, "tool_use_id"), arguments=arguments)
    command = text(arguments, "command")
    if name.startswith("mcp__"):
        tool.kind = "mcp"
        tool.server, _, tool.name = name[len("mcp__") :].partition("__")
    elif name == "apply_patch":
        tool.kind, tool.paths = "edit", patch_paths(command)
    elif command:
        tool.kind, tool.command = "shell", command
    tool.output = text(fields, "tool_response")
    return tool


def parse(kind: str, fields: dict[str, Any]) -> Event:
    return Event(
        kind,
        session=text(fields, "session_id"),
        subagent=text(fields, "agent_id"),
        cwd=text(fields, "cwd"),
        source=_SOURCES.get(text(fields, "source"), "new"),
        attended=kind != "session-start" or not _is_exec(text(fields, "transcript_path")),
        prompt=text(fields, "prompt"),
        tool=_tool(fields),
    )


def render(event: Event, verdict: Verdict) -> str:
    # Codex 0.177 ignores the whole answer if it holds one unknown key.
    answer: dict[str, object] = {"systemMessage": verdict.notice} if verdict.notice else {}
    if verdict.deny or verdict.hold:
        answer["hookSpecificOutput"] = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": verdict.deny or verdict.hold,
        }
    elif verdict.context:
        name = next(name for name, kind in EVENTS.items() if kind == event.kind)
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": verdict.context}
    return dumps(answer) if answer else ""
