"""Cursor CLI's hook payloads, answers and paths, from its documented contract."""

from __future__ import annotations

import os

from builder_core.harness import defaults, dumps, loads, paths, table, text
from builder_core.harness.events import Event, Tool, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "cursor"
TITLE = "Cursor CLI"
# Its other name, `agent`, is too common to prove that a program is Cursor.
PROGRAMS: tuple[str, ...] = ("cursor-agent",)
MARKERS: tuple[str, ...] = ("CURSOR_AGENT", "CURSOR_VERSION")
SESSION_VARIABLE: str | None = None
DAEMON_FLAG: str | None = None
SHARED_HOOKS = False
SKILL_NAMESPACE = False
ASKS = False  # preToolUse ignores "ask"
NOTIFY_TOOL: str | None = None

# subagentStart takes no context, so a subagent in Cursor cannot get the rules.
# preToolUse has no MCP server name, but it is the one guard event known to fire in each mode.
EVENTS = {
    "sessionStart": "session-start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "pre-tool",
    "postToolUse": "post-tool",
    "postToolUseFailure": "post-tool",
    "preCompact": "pre-compact",
    "stop": "stop",
    "sessionEnd": "session-end",
}

#: Cursor can drop agent_message and give the model user_message, so this must suit both readers.
_FOR_BOTH = "No part of the call ran. The agent must wait for your yes, and try no other route."

confirm = defaults.confirm
finished = defaults.finished


def config_folder() -> str:
    return paths.folder("CURSOR_CONFIG_DIR", "~/.cursor")


def skill_folders(project: str) -> list[str]:
    shared = [os.path.expanduser("~/.agents"), os.path.expanduser("~/.claude")]
    local = [os.path.join(project, name) for name in (".cursor", ".agents", ".claude")]
    return [os.path.join(place, "skills") for place in (config_folder(), *shared, *local)]


def signs(fields: dict[str, Any]) -> bool:
    return "cursor_version" in fields


def _cwd(fields: dict[str, Any]) -> str:
    """A plugin's hooks run in the plugin's folder, and each of these sources can be empty."""
    roots = fields.get("workspace_roots")
    first = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    return text(fields, "cwd") or first or os.environ.get("CURSOR_PROJECT_DIR", "")


def _object(fields: dict[str, Any], key: str) -> dict[str, Any]:
    """Some events give an object, and some give the same as JSON text."""
    try:
        return table({key: loads(text(fields, key))}, key)
    except ValueError:
        return table(fields, key)


def _tool(fields: dict[str, Any]) -> Tool:
    name, arguments = text(fields, "tool_name"), _object(fields, "tool_input")
    tool = Tool("other", name, id=text(fields, "tool_use_id"), arguments=arguments)
    event = text(fields, "hook_event_name")
    if name.startswith("MCP:") or event == "beforeMCPExecution":
        tool.kind, tool.name = "mcp", name.removeprefix("MCP:")
        tool.server = text(fields, "mcp_server_name")
    elif name in ("Write", "Delete"):
        tool.kind, tool.paths = "edit", [text(arguments, "file_path") or text(arguments, "path")]
        tool.new = text(arguments, "content")
    elif name == "Read":
        tool.reads = text(arguments, "file_path") or text(arguments, "path")
    elif name == "Shell" or event == "beforeShellExecution":
        tool.kind = "shell"
        tool.cwd = text(arguments, "cwd") or text(arguments, "working_directory")
        tool.command = text(arguments, "command") or text(fields, "command")
    result = _object(fields, "tool_output")
    tool.output = text(result, "output") or text(result, "stdout")
    tool.output = "\n".join(filter(None, (tool.output, text(result, "stderr"))))
    if event == "postToolUseFailure":
        tool.output, tool.passed = tool.output or text(fields, "error_message"), False
        is_failure = text(fields, "failure_type") in ("", "error")  # not a timeout or a denial
        tool.was_cut = fields.get("is_interrupt") is True or not is_failure
    elif isinstance(result.get("exitCode"), int):
        tool.set_exit(result["exitCode"])
    return tool


def _was_continued(kind: str, fields: dict[str, Any]) -> bool:
    """`loop_count` can count for a whole conversation, so note where it stood at each message."""
    if kind not in ("prompt", "stop"):
        return False
    from builder_core.harness import cache

    key = Event(kind, session=text(fields, "conversation_id")).session_key()
    seen = cache.load("cursor-loops", key)
    count = fields.get("loop_count") if kind == "stop" else seen.get("count")
    count, before = (n if isinstance(n, int) else 0 for n in (count, seen.get("before")))
    before = min(before, count) if kind == "stop" else count
    if count or seen:
        cache.save("cursor-loops", key, {"count": count, "before": before})
    return count > before


def parse(kind: str, fields: dict[str, Any]) -> Event:
    return Event(
        kind,
        session=text(fields, "conversation_id"),
        subagent=text(fields, "subagent_id"),
        cwd=_cwd(fields),
        attended=fields.get("is_background_agent") is not True,
        # Cursor also runs the hooks of builder's plugin for Claude Code.
        repeats=True,
        turn=f"{fields.get('generation_id')} {fields.get('loop_count')}"
        if kind != "session-start"
        else "",
        is_paused=text(fields, "status") in ("aborted", "error"),
        was_cut=text(fields, "status") in ("aborted", "error"),
        stop_was_blocked=_was_continued(kind, fields),
        prompt=text(fields, "prompt"),
        transcript=text(fields, "transcript_path"),
        model=text(fields, "model"),
        tool=_tool(fields),
    )


def render(event: Event, verdict: Verdict) -> str:
    reason = shown = verdict.deny or verdict.hold
    if reason:
        if not verdict.deny and verdict.question != reason and event.attended:
            shown = f"{verdict.question}\n{_FOR_BOTH}"
        return dumps({"permission": "deny", "user_message": shown, "agent_message": reason})
    if verdict.block and event.kind == "prompt":
        return dumps({"continue": False, "user_message": verdict.block})
    if verdict.block:  # stop cannot block, but it can send the next message
        return dumps({"followup_message": verdict.block})
    # An empty output counts as a failed hook, so no opinion is an empty object.
    if verdict.context and event.kind != "subagent-start":
        return dumps({"additional_context": verdict.context})
    return "{}"
