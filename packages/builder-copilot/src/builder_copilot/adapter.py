"""Copilot CLI's hook payloads, answers and paths. VS Code's Copilot runs the same hooks files."""

from __future__ import annotations

import os

from builder_core.harness import dumps, paths, text
from builder_core.harness.events import Event, Tool, Verdict, job_in_log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "copilot"
TITLE = "GitHub Copilot CLI"
PROGRAMS: tuple[str, ...] = ("copilot",)
MARKERS: tuple[str, ...] = ("COPILOT_CLI",)
SESSION_VARIABLE: str | None = "COPILOT_AGENT_SESSION_ID"
DAEMON_FLAG: str | None = None
SHARED_HOOKS = False
SKILL_NAMESPACE = False
ASKS = True
NOTIFY_TOOL: str | None = None

# The letter case of a name picks the payload's dialect. VS Code knows only this one.
EVENTS = {
    "SessionStart": "session-start",
    "SubagentStart": "subagent-start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "pre-tool",
    "PostToolUse": "post-tool",
    "PostToolUseFailure": "post-tool",
    "PreCompact": "pre-compact",
    "Stop": "stop",
    "SessionEnd": "session-end",
}
NOT_TYPED = "<system_notification>"


def config_folder() -> str:
    return paths.folder("COPILOT_HOME", "~/.copilot")


def skill_folders(project: str) -> list[str]:
    local = [os.path.join(project, name) for name in (".github", ".agents", ".claude")]
    places = (config_folder(), os.path.expanduser("~/.agents"), *local)
    return [os.path.join(place, "skills") for place in places]


def signs(fields: dict[str, Any]) -> bool:
    return "timestamp" in fields and "prompt_id" not in fields  # the rest is as in Claude Code


def _is_attended() -> bool:
    """No payload or variable tells `copilot -p` from a terminal, but its arguments do."""
    from builder_core.harness import process_table

    process = process_table.one(os.getppid())
    while process and process.runs(("sh", "bash", "dash", "builder")):
        process = process_table.one(process.parent)
    words = process.words() if process else []
    return not any(
        word.partition("=")[0] in ("-p", "-sp", "--prompt", "--autopilot") for word in words
    )


def parse(kind: str, fields: dict[str, Any]) -> Event:
    from builder_copilot import tools  # a hook of another harness can load this file

    cwd = text(fields, "cwd") or os.environ.get("COPILOT_PROJECT_DIR", "")
    subagent, prompt = text(fields, "agent_id"), text(fields, "prompt")
    # In a subagent, `session_id` is its own. SubagentStart always has the other dialect.
    session = (
        text(fields, "parent_agent_id") or text(fields, "session_id") or text(fields, "sessionId")
    )
    log = os.path.join(config_folder(), "session-state", session, "events.jsonl")
    tool = tools.from_payload(fields, config_folder(), cwd)
    tool.job = tool.job and job_in_log(tool.job, log)
    return Event(
        kind,
        session=session,
        subagent=subagent,
        cwd=cwd,
        # Copilot stores no start text, so a session that goes on needs it as after compaction.
        source="compact" if fields.get("source") == "resume" else "new",
        attended=_is_attended,
        # Copilot also runs the hooks in Claude Code's project files. Both get the same time.
        repeats=signs(fields),
        turn=f"{fields.get('timestamp')} {subagent}",
        prompt="" if prompt.startswith(NOT_TYPED) else prompt,
        stop_was_blocked=fields.get("stop_hook_active") is True,
        wakes_for_jobs=True,  # it tells its agent to end the turn, and to wait for that
        transcript=text(fields, "transcript_path") or log,
        tool=tool,
    )


def confirm(event: Event) -> None:
    """The payload has only the start of a long output."""
    if event.tool.saved_output:
        from builder_core.harness import endings

        event.tool.output = endings.saved_output(event.tool.saved_output) or event.tool.output


def finished(event: Event, job: str) -> Tool | None:
    from builder_copilot import background

    return background.finished(event, job)


def _held(event: Event, verdict: Verdict) -> str:
    """Copilot 1.0 shows no prompt in autopilot, which can start at any time and tells no hook.

    The model then reads the person's text, so that text has the code too.
    """
    if not (event.attended and verdict.code):
        return verdict.hold
    return (
        f"{verdict.question}\nIf no prompt shows, no part of the call ran. "
        f"It waits for a person to run `builder approve {verdict.code}` in their own terminal."
    )


def render(event: Event, verdict: Verdict) -> str:
    """The CLI reads each answer at the top level, and VS Code reads it in `hookSpecificOutput`."""
    said: dict[str, object] = {}
    if verdict.deny or verdict.hold:
        said["permissionDecision"] = "deny" if verdict.deny else "ask"
        said["permissionDecisionReason"] = verdict.deny or _held(event, verdict)
    elif verdict.allow and event.tool.name in ("Bash", "bash"):
        said["permissionDecision"] = "allow"
    elif verdict.block:
        said.update(decision="block", reason=verdict.block)
    elif verdict.context:
        said["additionalContext"] = verdict.context
    answer = dict(said)
    if said:
        name = next(name for name, kind in EVENTS.items() if kind == event.kind)
        answer["hookSpecificOutput"] = {"hookEventName": name, **said}
    if verdict.notice:
        answer["systemMessage"] = verdict.notice
    return dumps(answer) if answer else ""
