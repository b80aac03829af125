"""Tool calls in a rollout: as the model asked for them, and as Codex reports them when done."""

from __future__ import annotations

import json
import os
import re
import shlex
from typing import Any

from builder_codex import endings, rollout_scripts
from builder_codex.rollout import words
from builder_core.harness import table, text
from builder_core.harness.events import Tool, patch_paths
from builder_core.harness.transcripts import Todo, ToolCall

_ARGUMENTS_LENGTH = 500
_SHELLS = ("exec_command", "shell", "shell_command")


def _command(value: object) -> str:
    if not isinstance(value, list):
        return words(value)
    argv = [str(word) for word in value]
    return argv[2] if len(argv) == 3 and argv[1] in ("-c", "-lc") else shlex.join(argv)


def _short(arguments: object) -> str:
    return json.dumps(arguments, ensure_ascii=False)[:_ARGUMENTS_LENGTH]


def asked(payload: dict[str, Any], cwd: str = "") -> ToolCall:
    """The model's call. In code mode, that is a script named `exec`."""
    name, space = text(payload, "name"), text(payload, "namespace")
    raw = text(payload, "arguments") or text(payload, "input")
    arguments = endings.as_object(raw)
    short = _short(arguments) if arguments else raw[:_ARGUMENTS_LENGTH]
    if (space or name).startswith("mcp__"):
        return ToolCall("mcp", f"{space}__{name}" if space else name, short)
    if name in _SHELLS:
        command = _command(arguments.get("cmd") or arguments.get("command"))
        folder = os.path.join(cwd, text(arguments, "workdir"))
        return ToolCall("shell", name, command, cwd=os.path.normpath(folder) if folder else None)
    if name == "apply_patch":
        paths = tuple(patch_paths(text(arguments, "input") or raw))
        return ToolCall("edit", name, " ".join(paths), paths)
    return ToolCall("other", name, short)


def todos(payload: dict[str, Any]) -> list[Todo] | None:
    """The whole list, for a call that sets it."""
    steps = None
    if payload.get("name") == "exec":
        steps = rollout_scripts.plan(text(payload, "input"))
    elif payload.get("name") == "update_plan":
        steps = endings.as_object(text(payload, "arguments")).get("plan")
    if not isinstance(steps, list):
        return None
    return [Todo(text(s, "step"), text(s, "status")) for s in steps if isinstance(s, dict)]


def is_running(call: ToolCall, output: str, told: Tool | None = None) -> bool:
    """The command outlived its first wait. Its end comes later."""
    return call.kind == "shell" and bool((told or endings.from_answer(output)).job)


def polled(call: ToolCall) -> str:
    """The number of the running command that a call writes to or waits for."""
    found = call.name == "write_stdin" and re.search(r'"session_id": (\d+)', call.input)
    return found[1] if found else ""


def awaited(call: ToolCall) -> str:
    """The cell of the running script that a call waits for."""
    found = call.name == "wait" and re.search(r'"cell_id": "?([^",}]+)', call.input)
    return found[1] if found else ""


def answer(call: ToolCall, output: str, told: Tool | None = None) -> None:
    """Add what the model was told. A call that was refused or denied has no other result."""
    call.output = output
    if call.kind in ("shell", "edit"):
        call.end_as(told or endings.from_answer(output))
        call.was_cut = call.was_cut and call.kind == "shell"


def as_item(kind: str, event: dict[str, Any]) -> dict[str, Any]:
    """The item that a later Codex writes in place of this event."""
    item = {**event, "id": event.get("call_id")}
    if kind == "patch_apply_end":
        status = "completed" if event.get("success") else "failed"
        return {**item, "type": "FileChange", "status": status}
    result = table(event, "result")
    has_failed = "Ok" not in result or table(result, "Ok").get("isError")
    return {
        **item,
        **table(event, "invocation"),
        "type": "McpToolCall",
        "status": "failed" if has_failed else "completed",
        "result": table(result, "Ok"),
        "error": {"message": text(result, "Err")},
    }


def completed(item: dict[str, Any]) -> ToolCall | None:
    """Codex writes these items for the calls inside a script too."""
    kind, status = text(item, "type"), text(item, "status")
    passed = status == "completed" if status else None
    if kind == "CommandExecution":
        tool = endings.from_item(item)
        call = ToolCall("shell", "exec_command", _command(item.get("command")))
        call.end_as(tool)
        return call.replace(cwd=tool.cwd or None)
    if kind == "FileChange":
        changes = table(item, "changes")
        moved = filter(None, (text(table(changes, path), "move_path") for path in changes))
        output = text(item, "stdout") + text(item, "stderr")
        paths = (*changes, *moved)
        return ToolCall("edit", "apply_patch", " ".join(paths), paths, output, passed)
    if kind == "McpToolCall":
        output = words(table(item, "result").get("content"))
        output = output or text(table(item, "error"), "message")
        name = f"mcp__{text(item, 'server')}__{text(item, 'tool')}"
        return ToolCall("mcp", name, _short(item.get("arguments")), (), output, passed)
    return None
