"""The end of a shell call that Claude Code runs as a background task."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Any

from builder_core.harness import endings, table, text, times
from builder_core.harness.events import Tool

#: Claude Code 2.1.358 ends the task's output file with this line. Older versions do not.
_LAST_LINE = re.compile(r"(?:\A|\n)\[(?:exited with code (-?\d{1,9})|killed)\]\n?\Z")
_SUMMARY_CODE = re.compile(r"exit code (-?\d{1,9})\)?\Z")


def finished(transcript: str, job: str) -> Tool | None:
    task, _, path = job.partition(" ")
    tool = Tool("shell")
    if _take_output(tool, endings.saved_output(path)):
        tool.ended = os.path.getmtime(path)
        return tool
    ended = from_rows(endings.rows(transcript, task), task)
    if ended:
        _take_output(ended, endings.saved_output(path or ended.saved_output))
    return ended


def from_rows(rows: Iterable[dict[str, Any]], task: str) -> Tool | None:
    """A notification has the exit code. The output is there only if the agent asked for it."""
    tool = Tool("shell")
    for row in rows:
        if _take_notification(tool, row, task) or _take_result(tool, row, task):
            tool.ended = tool.ended or times.from_rfc3339(text(row, "timestamp"))
    return tool if tool.was_cut or tool.passed is not None else None


def _take_output(tool: Tool, output: str) -> bool:
    """Returns whether the output shows the task's end."""
    last = _LAST_LINE.search(output, max(len(output) - 40, 0))
    tool.output = output[: last.start()] if last else output or tool.output
    if last:
        tool.set_exit(int(last[1] or -1))
    return bool(last)


def _take_notification(tool: Tool, row: dict[str, Any], task: str) -> bool:
    said = text(table(row, "message"), "content") or text(table(row, "attachment"), "prompt")
    said = said or text(row, "content")
    if not said.startswith("<task-notification>") or _tag(said, "task-id") != task:
        return False
    status, code = _tag(said, "status"), _SUMMARY_CODE.search(_tag(said, "summary"))
    if status not in ("completed", "failed", "killed", "stopped"):
        return False
    tool.set_exit(int(code[1]) if code else {"completed": 0, "failed": 1}.get(status, -1))
    tool.saved_output = _tag(said, "output-file")
    return True


def _take_result(tool: Tool, row: dict[str, Any], task: str) -> bool:
    """The result of a Read of the output file, of TaskStop, or of the older TaskOutput."""
    result = table(row, "toolUseResult")
    read, polled = table(result, "file"), table(result, "task")
    if os.path.basename(text(read, "filePath")) == f"{task}.output":
        return _take_output(tool, text(read, "content"))
    if polled.get("task_id") == task and polled.get("status") not in ("running", "pending"):
        code = polled.get("exitCode")
        tool.set_exit(code if isinstance(code, int) else -1)
        tool.output = text(polled, "output")
        return True
    if task in (result.get("task_id"), result.get("shell_id")) and tool.passed is None:
        tool.was_cut = True
        return True
    return False


def _tag(said: str, name: str) -> str:
    return said.partition(f"<{name}>")[2].partition(f"</{name}>")[0]
