"""Tool calls in a rollout: as the model asked for them, and as Codex reports them when done."""

from __future__ import annotations

import json
import os
import re
import shlex
from typing import Any

from builder_codex import endings
from builder_codex.rollout import words
from builder_core.harness import loads, table, text
from builder_core.harness.events import patch_paths
from builder_core.harness.transcripts import ToolCall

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
    try:
        arguments = table({"": loads(raw)}, "")
    except ValueError:
        arguments = {}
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


def is_running(call: ToolCall, output: str) -> bool:
    """The command outlived its first wait. Its end comes later."""
    return call.kind == "shell" and bool(endings.from_answer(output).job)


def polled(call: ToolCall) -> str:
    """The number of the running command that a call writes to or waits for."""
    found = call.name == "write_stdin" and re.search(r'"session_id": (\d+)', call.input)
    return found[1] if found else ""


def answer(call: ToolCall, output: str) -> None:
    """Add what the model was told. A call that was refused or denied has no other result."""
    call.output = output
    if call.kind in ("shell", "edit"):
        call.end_as(endings.from_answer(output))
        call.was_cut = call.was_cut and call.kind == "shell"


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
