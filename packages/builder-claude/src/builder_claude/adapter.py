"""Claude Code's hook payloads, answers and paths."""

from __future__ import annotations

import os

from builder_core.harness import defaults, dumps, paths, table, text
from builder_core.harness.events import Event, Tool, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "claude"
TITLE = "Claude Code"
PROGRAMS: tuple[str, ...] = ("claude",)
MARKERS: tuple[str, ...] = ("CLAUDECODE",)
SESSION_VARIABLE: str | None = "CLAUDE_CODE_SESSION_ID"
DAEMON_FLAG: str | None = None
SHARED_HOOKS = True
SKILL_NAMESPACE = True
ASKS = True
NOTIFY_TOOL: str | None = None

EVENTS = {
    "SessionStart": "session-start",
    "SubagentStart": "subagent-start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "pre-tool",
    "PostToolUse": "post-tool",
    "PostToolUseFailure": "post-tool",
    "Stop": "stop",
    "SessionEnd": "session-end",
}
#: PostToolUse means exit 0, unless the response has one of these.
_NOT_A_PASS = ("interrupted", "backgroundTaskId", "returnCodeInterpretation")
_NOT_TYPED = ("<task-notification>", "<agent-message")
_SOURCES = {"resume": "resume", "fork": "resume", "compact": "compact"}

confirm = defaults.confirm
finished = defaults.finished


def config_folder() -> str:
    return paths.folder("CLAUDE_CONFIG_DIR", "~/.claude")


def skill_folders(project: str) -> list[str]:
    return [os.path.join(config_folder(), "skills"), os.path.join(project, ".claude", "skills")]


def signs(fields: dict[str, Any]) -> bool:
    return "prompt_id" in fields  # other harnesses copy the rest of this shape


def _tool(fields: dict[str, Any]) -> Tool:
    name, arguments = text(fields, "tool_name"), table(fields, "tool_input")
    tool = Tool("other", name, id=text(fields, "tool_use_id"), arguments=arguments)
    if name.startswith("mcp__"):
        tool.kind = "mcp"
        tool.server, _, tool.name = name[len("mcp__") :].partition("__")
        # A plugin's server is plugin:PLUGIN:SERVER.
        tool.server = text(table(fields, "mcp_server"), "name").rpartition(":")[2] or tool.server
    elif name in ("Write", "Edit", "MultiEdit", "NotebookEdit"):
        tool.kind = "edit"
        tool.paths = [text(arguments, "file_path") or text(arguments, "notebook_path")]
    elif name in ("AskUserQuestion", "ExitPlanMode"):
        tool.asks = "dialog"
    elif text(arguments, "command"):  # Bash and Monitor, and any later tool that runs a shell
        tool.kind, tool.command = "shell", text(arguments, "command")
    response = table(fields, "tool_response")
    tool.output = text(response, "stdout") + text(response, "stderr") + text(fields, "error")
    if fields.get("hook_event_name") == "PostToolUseFailure":
        tool.passed = False
    elif name == "Bash" and "stdout" in response and not any(map(response.get, _NOT_A_PASS)):
        tool.passed = not arguments.get("run_in_background") or None
    return tool


def parse(kind: str, fields: dict[str, Any]) -> Event:
    return Event(
        kind,
        session=text(fields, "session_id"),
        subagent=text(fields, "agent_id"),
        cwd=text(fields, "cwd"),
        source=_SOURCES.get(text(fields, "source"), "new"),
        attended=os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0",
        prompt="" if text(fields, "prompt").startswith(_NOT_TYPED) else text(fields, "prompt"),
        is_paused=bool(fields.get("background_tasks")),
        stop_was_blocked=fields.get("stop_hook_active") is True,
        transcript=text(fields, "transcript_path"),
        model=text(fields, "model"),
        context_window=table(fields, "context_window").get("context_window_size"),
        tool=_tool(fields),
    )


def render(event: Event, verdict: Verdict) -> str:
    answer: dict[str, object] = {}
    if verdict.deny or verdict.hold:
        answer["hookSpecificOutput"] = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny" if verdict.deny else "ask",
            "permissionDecisionReason": verdict.deny or verdict.hold,
        }
    elif verdict.context:
        name = next(name for name, kind in EVENTS.items() if kind == event.kind)
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": verdict.context}
    if verdict.notice:
        answer["systemMessage"] = verdict.notice
    if verdict.block:
        answer.update(decision="block", reason=verdict.block)
    return dumps(answer) if answer else ""
