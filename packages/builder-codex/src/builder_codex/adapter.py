"""Codex CLI's hook payloads, answers and paths."""

from __future__ import annotations

import os

from builder_core.harness import defaults, dumps, loads, paths, table, text
from builder_core.harness.events import Event, Tool, Verdict, patch_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "codex"
TITLE = "Codex CLI"
PROGRAMS: tuple[str, ...] = ("codex",)
MARKERS: tuple[str, ...] = ("CODEX_THREAD_ID", "CODEX_SESSION_ID")
SESSION_VARIABLE: str | None = "CODEX_SESSION_ID"
DAEMON_FLAG: str | None = "--managed-daemon"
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
    "Stop": "stop",
    "SessionEnd": "session-end",
}
_ROLLOUT_TAIL = 2_000_000
_SOURCES = {"resume": "resume", "fork": "resume", "compact": "compact"}

signs = defaults.signs  # only the flag in hooks/codex.json says that a payload is from Codex
finished = defaults.finished


def config_folder() -> str:
    return paths.folder("CODEX_HOME", "~/.codex")


def skill_folders(project: str) -> list[str]:
    places = (config_folder(), os.path.expanduser("~/.agents"), os.path.join(project, ".agents"))
    return [os.path.join(place, "skills") for place in places]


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
    elif "request_user_input" in name:
        tool.asks = "message" if name.endswith("_async") else "dialog"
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
        transcript=text(fields, "transcript_path"),
        stop_was_blocked=fields.get("stop_hook_active") is True,
        model=text(fields, "model"),
        tool=_tool(fields),
    )


def confirm(event: Event) -> None:
    """The payload has no exit code and no folder. By now, the end of the rollout has both."""
    if not event.tool.id or not os.path.isfile(event.transcript):
        return
    with open(event.transcript, "rb") as file:
        file.seek(max(os.path.getsize(event.transcript) - _ROLLOUT_TAIL, 0))
        lines = file.read().decode("utf-8", "replace").split("\n")
    for line in reversed(lines):
        try:
            is_near = event.tool.id in line and "CommandExecution" in line
            item = table(table(loads(line), "payload"), "item") if is_near else {}
        except ValueError:  # a line that is cut
            continue
        if item.get("id") == event.tool.id and isinstance(item.get("exit_code"), int):
            from urllib.parse import unquote

            folder = text(item, "cwd")
            event.tool.cwd = unquote(folder[7:]) if folder.startswith("file://") else folder
            event.tool.passed = item["exit_code"] == 0
            return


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
    if verdict.block:
        answer.update(decision="block", reason=verdict.block)
    return dumps(answer) if answer else ""
