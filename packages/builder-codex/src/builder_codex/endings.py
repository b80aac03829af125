"""How a shell call ended. No payload says that, but the rollout does."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import unquote

from builder_codex.rollout import words
from builder_core.harness import endings, loads, table, text, times
from builder_core.harness.events import Tool

_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)


def from_item(item: dict[str, Any]) -> Tool:
    """A CommandExecution item, or the `exec_command_end` event of an older rollout."""
    folder, status = text(item, "cwd"), text(item, "status")
    tool = Tool("shell", cwd=unquote(folder[7:]) if folder.startswith("file://") else folder)
    tool.output = text(item, "aggregated_output")
    tool.passed = status == "completed" if status else None
    if isinstance(item.get("exit_code"), int):
        tool.set_exit(item["exit_code"])
    is_interrupted = not tool.passed and tool.output.rstrip().endswith("^C")  # it exits with 1
    tool.was_cut = tool.was_cut or status == "declined" or is_interrupted
    return tool


def from_answer(answer: str) -> Tool:
    """What the model was told. `job` is the number that its polls use."""
    tool = Tool("shell")
    head, mark, rest = answer.partition("\nOutput:\n")
    if mark and (code := _EXIT_CODE.search(head)):
        tool.output = rest
        tool.set_exit(int(code[1]))
    elif mark and (running := _RUNNING.search(head)):
        tool.output, tool.job = rest, running[1]
    elif isinstance(number := table(older := as_object(answer), "metadata").get("exit_code"), int):
        tool.output = text(older, "output")
        tool.set_exit(number)
    else:  # it was refused, denied or aborted
        tool.output, tool.was_cut = answer, True
    return tool


def as_object(answer: str) -> dict[str, Any]:
    try:
        return table({"": loads(answer)}, "")
    except ValueError:
        return {}


def _item(row: dict[str, Any], name: str) -> dict[str, Any]:
    item = table(table(row, "payload"), "item")
    return item if (item.get("type"), item.get("id")) == ("CommandExecution", name) else {}


def confirm(tool: Tool, rollout: str) -> None:
    """Codex 0.177 writes no item for a failure that looks like a sandbox's denial."""
    item: dict[str, Any] = {}
    for row in endings.rows(rollout, tool.id):
        is_asked = (payload := table(row, "payload")).get("type") == "function_call"
        # Some models use an id again, so an item from before the call is another call's.
        item = {} if is_asked and payload.get("call_id") == tool.id else _item(row, tool.id) or item
    if not item:
        return
    ended = from_item(item)
    tool.cwd, tool.passed, tool.was_cut = ended.cwd, ended.passed, ended.was_cut
    is_whole = ended.output.rstrip().endswith(tool.output.rstrip()[-200:])
    tool.output = ended.output if is_whole else f"{ended.output}\n{tool.output}".lstrip("\n")


def finished(job: str) -> Tool | None:
    name, rows = endings.job_rows(job)
    for row in rows:
        payload = table(row, "payload")
        if item := _item(row, name):
            tool = from_item(item)
        elif (payload.get("type"), payload.get("call_id")) == ("function_call_output", name):
            tool = from_answer(words(payload.get("output")))
        else:
            continue
        if not tool.job:
            at = payload.get("completed_at_ms")
            exact = at / 1000 if isinstance(at, int) else None
            tool.ended = exact or times.from_rfc3339(text(row, "timestamp"))
            return tool
    return None
