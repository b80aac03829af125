"""Codex CLI's hook payloads, answers and paths."""

from __future__ import annotations

import os

from builder_core.harness import defaults, dumps, paths, table, text
from builder_core.harness.events import Event, Tool, Verdict, job_in_log, patch_paths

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
_SOURCES = {"resume": "resume", "fork": "resume", "compact": "compact"}

signs = defaults.signs  # only the flag in hooks/codex.json says that a payload is from Codex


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


def _tool(kind: str, fields: dict[str, Any]) -> Tool:
    """A call inside code mode arrives like any other. No payload has the call's own folder."""
    name, arguments = text(fields, "tool_name"), table(fields, "tool_input")
    tool = Tool("other", name, id=text(fields, "tool_use_id"), arguments=arguments)
    command = text(arguments, "command")
    if name.startswith("mcp__"):
        tool.kind = "mcp"
        tool.server, _, tool.name = name[len("mcp__") :].partition("__")
    elif name == "apply_patch":
        tool.kind, tool.paths, tool.patch = "edit", patch_paths(command), command
    elif name == "js_repl":  # a free-form tool's input can be bare text
        tool.set_code(text(arguments, "code") or command or text(fields, "tool_input"))
    elif "request_user_input" in name:
        tool.asks = "message" if name.endswith("_async") else "dialog"
    elif command:
        tool.kind, tool.command = "shell", command
        # Codex 0.177 has no post-tool event for a command that outlives its wait and is not polled.
        if kind == "pre-tool" and tool.id:
            tool.job = job_in_log(tool.id, text(fields, "transcript_path"))
    tool.output = text(fields, "tool_response")
    return tool


def _typed(prompt: str) -> str:
    """With /ide on, Codex 0.177 puts open files first. They can hold the heading too."""
    if not prompt.startswith("# Context from my IDE setup:"):
        return prompt
    return prompt.rpartition("## My request for Codex:")[2].strip() or prompt


def parse(kind: str, fields: dict[str, Any]) -> Event:
    return Event(
        kind,
        session=text(fields, "session_id"),
        subagent=text(fields, "agent_id"),
        cwd=text(fields, "cwd"),
        source=_SOURCES.get(text(fields, "source"), "new"),
        attended=lambda: not _is_exec(text(fields, "transcript_path")),
        prompt=_typed(text(fields, "prompt")),
        is_answer=text(fields, "prompt").startswith("<send_user_message_question_reply>"),
        transcript=text(fields, "transcript_path"),
        stop_was_blocked=fields.get("stop_hook_active") is True,
        model=text(fields, "model"),
        tool=_tool(kind, fields),
    )


def confirm(event: Event) -> None:
    """The payload has no exit code, no folder, and only the last poll's output."""
    from builder_codex import endings

    endings.confirm(event.tool, event.transcript)


def finished(event: Event, job: str) -> Tool | None:
    from builder_codex import endings

    return endings.finished(job)


def stalled(transcript: str, since: float) -> str | None:
    from builder_codex import stalls

    return stalls.cause(transcript, since)


def render(event: Event, verdict: Verdict) -> str:
    # Codex 0.177 ignores the whole answer if it holds one unknown key.
    answer: dict[str, object] = {"systemMessage": verdict.notice} if verdict.notice else {}
    if verdict.deny or verdict.hold:
        said = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": verdict.deny or verdict.hold,
        }
        if verdict.code and event.attended:  # the terminal shows the reason, but no context
            said.update(permissionDecisionReason=verdict.question, additionalContext=verdict.hold)
        answer["hookSpecificOutput"] = said
    elif verdict.context:
        name = next(name for name, kind in EVENTS.items() if kind == event.kind)
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": verdict.context}
    if verdict.block:
        answer.update(decision="block", reason=verdict.block)
    return dumps(answer) if answer else ""
