"""Claude Code's hook payloads, answers and paths."""

from __future__ import annotations

import os

from builder_core.harness import dumps, paths, table, text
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
_CUT = ("Command timed out", "[Request interrupted by user")
_NOT_TYPED = ("<task-notification>", "<agent-message")
#: The built-in tools that send, each with its actions that do not. A new action counts as a send.
_SENDERS = {
    "Artifact": "list read list_types watch unwatch status list_assets read_asset",
    "Projects": "project_info project_read project_search project_memory_list project_memory_read",
    "RemoteTrigger": "list get list_runs get_run_log",
    "SendUserFile": "",
}
_SOURCES = {"resume": "resume", "fork": "resume", "compact": "compact"}


def config_folder() -> str:
    return paths.folder("CLAUDE_CONFIG_DIR", "~/.claude")


def skill_folders(project: str) -> list[str]:
    return [os.path.join(config_folder(), "skills"), os.path.join(project, ".claude", "skills")]


def extend_path(folder: str) -> None:
    """Claude Code adds the plugin's own bin/ to PATH, but an upgrade can delete that folder."""
    if script := os.environ.get("CLAUDE_ENV_FILE"):
        from builder_core.harness import shell_word

        with open(script, "ab") as file:
            file.write(os.fsencode(f'\nexport PATH="$PATH":{shell_word(folder)}\n'))


def signs(fields: dict[str, Any]) -> bool:
    return "prompt_id" in fields  # other harnesses copy the rest of this shape


def _sends(name: str, arguments: dict[str, Any]) -> bool:
    if name in ("Agent", "Task"):
        return text(arguments, "isolation") == "remote"
    action = text(arguments, "method" if name == "Projects" else "action")
    return name in _SENDERS and action not in _SENDERS[name].split()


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
        tool.old = text(arguments, "old_string")
        tool.new = text(arguments, "new_string") or text(arguments, "content")
    elif name == "Read":
        tool.reads = text(arguments, "file_path")
    elif _sends(name, arguments):
        tool.set_sends(NAME)
    elif name in ("AskUserQuestion", "ExitPlanMode"):
        tool.asks = "dialog"
    elif text(arguments, "command"):  # Bash and Monitor, and any later tool that runs a shell
        tool.kind, tool.command = "shell", text(arguments, "command")
    _note_result(tool, fields)
    return tool


def _note_result(tool: Tool, fields: dict[str, Any]) -> None:
    response, error = table(fields, "tool_response"), text(fields, "error")
    streams = (text(response, "stdout"), text(response, "stderr"), error)
    tool.output = "\n".join(filter(None, streams))
    tool.saved_output = text(response, "persistedOutputPath")
    tool.was_cut = bool(response.get("interrupted") or fields.get("is_interrupt"))
    if fields.get("hook_event_name") == "PostToolUseFailure":
        first, _, rest = error.partition("\n")
        tool.passed, code = False, first.removeprefix("Exit code ")
        tool.was_cut = tool.was_cut or first.startswith(_CUT) or rest.startswith(_CUT)
        if code != first and code.isdecimal():
            tool.set_exit(int(code[:9]))
    elif task := text(response, "backgroundTaskId"):  # also a call that passed its timeout
        tool.job = f"{task} {text(response, 'backgroundOutputPath')}"
    elif tool.name == "Bash" and "stdout" in response and not tool.was_cut:
        # PostToolUse means exit 0, but for an exit 1 that Claude Code explains, such as grep's.
        is_explained = response.get("returnCodeInterpretation")
        tool.passed = None if is_explained or tool.arguments.get("run_in_background") else True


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


def confirm(event: Event) -> None:
    """The payload has only the start of a long output."""
    if event.tool.saved_output:
        from builder_core.harness import endings

        event.tool.output = endings.saved_output(event.tool.saved_output) or event.tool.output


def finished(event: Event, job: str) -> Tool | None:
    from builder_claude import background

    return background.finished(event.transcript, job)


def stalled(transcript: str, since: float) -> str | None:
    from builder_claude import stalls

    return stalls.cause(transcript, since)


def render(event: Event, verdict: Verdict) -> str:
    answer: dict[str, object] = {}
    if verdict.deny or verdict.hold:
        # The person reads the reason at the prompt. With no prompt, the model reads it.
        held = verdict.question if event.attended else verdict.hold
        answer["hookSpecificOutput"] = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny" if verdict.deny else "ask",
            "permissionDecisionReason": verdict.deny or held,
        }
    elif verdict.allow and event.tool.name == "Bash":
        answer["hookSpecificOutput"] = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "allow",
        }
    elif verdict.context:
        name = next(name for name, kind in EVENTS.items() if kind == event.kind)
        if event.tool.passed is False:  # an answer must name the event that it answers
            name = "PostToolUseFailure"
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": verdict.context}
    if verdict.notice:
        answer["systemMessage"] = verdict.notice
    if verdict.block:
        answer.update(decision="block", reason=verdict.block)
    return dumps(answer) if answer else ""
