"""Tool calls in a rollout: as the model asked for them, and as Codex reports them when done."""

from __future__ import annotations

import json
import re
import shlex
from typing import Any

from builder_codex.rollout import words
from builder_core.harness import loads, table, text
from builder_core.harness.events import patch_paths
from builder_core.harness.transcripts import ToolCall

_ARGUMENTS_LENGTH = 500
_SHELLS = ("exec_command", "shell", "shell_command")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)


def _command(value: object) -> str:
    if not isinstance(value, list):
        return words(value)
    argv = [str(word) for word in value]
    return argv[2] if len(argv) == 3 and argv[1] in ("-c", "-lc") else shlex.join(argv)


def _short(arguments: object) -> str:
    return json.dumps(arguments, ensure_ascii=False)[:_ARGUMENTS_LENGTH]


def asked(payload: dict[str, Any]) -> ToolCall:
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
        return ToolCall("shell", name, _command(arguments.get("cmd") or arguments.get("command")))
    if name == "apply_patch":
        paths = tuple(patch_paths(text(arguments, "input") or raw))
        return ToolCall("edit", name, " ".join(paths), paths)
    return ToolCall("other", name, short)


def answer(call: ToolCall, output: str) -> None:
    """Add what the model was told. A call that was refused or denied has no other result."""
    head, mark, rest = output.partition("\nOutput:\n")
    code = _EXIT_CODE.search(head) if mark and call.kind in ("shell", "edit") else None
    call.output, call.passed = (rest, code[1] == "0") if code else (output, None)


def is_running(call: ToolCall, output: str) -> bool:
    """The command outlived its first wait. Its completed item comes later."""
    return call.kind == "shell" and "\nProcess running with " in output.partition("\nOutput:")[0]


def completed(item: dict[str, Any]) -> ToolCall | None:
    """Codex writes these items for the calls inside a script too."""
    kind, status = text(item, "type"), text(item, "status")
    passed = status == "completed" if status else None
    if kind == "CommandExecution":
        if isinstance(item.get("exit_code"), int):
            passed = item["exit_code"] == 0
        command, output = _command(item.get("command")), text(item, "aggregated_output")
        return ToolCall("shell", "exec_command", command, (), output, passed)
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
