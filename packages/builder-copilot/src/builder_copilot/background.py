"""The end of a shell call that is async, or that outlived its first wait."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterable
from typing import Any

from builder_copilot import tools
from builder_core.harness import endings, table, text, times
from builder_core.harness.events import Event, Tool

_OUTPUT_CHARACTERS = 1_000_000
#: Copilot writes its log late. At stop, a result that the agent has read can still be absent.
_LOG_SECONDS = 1.5


def finished(event: Event, job: str) -> Tool | None:
    until = time.monotonic() + (_LOG_SECONDS if event.kind == "stop" else 0)
    while not (tool := _in_log(event, job)) and time.monotonic() < until:
        time.sleep(0.1)
    return tool


def _in_log(event: Event, job: str) -> Tool | None:
    shell, rows = endings.job_rows(job)
    # The log gets the result of this event's own call only after the hook.
    own = {"type": "tool.execution_complete", "data": {"result": {"content": event.tool.output}}}
    tool = from_rows(itertools.chain(rows, [own]), shell)
    if tool:
        tool.output = endings.saved_output(tool.saved_output) or tool.output
    return tool


def from_rows(rows: Iterable[dict[str, Any]], shell: str) -> Tool | None:
    """Copilot reads a shell by itself when it ends, so each end is the result of a call."""
    tool, earlier = Tool("shell"), ""
    for row in rows:
        result = table(table(row, "data"), "result")
        said = text(result, "detailedContent") or text(result, "content")
        if row.get("type") != "tool.execution_complete" or tools.shell_id(said) != shell:
            continue
        tools.note_result(tool, said)
        if not tool.output.startswith(earlier):  # a read can repeat what the last one gave
            tool.output = f"{earlier}\n{tool.output}"
        earlier = tool.output[-_OUTPUT_CHARACTERS:]
        if not tool.job:
            tool.ended = times.from_rfc3339(text(row, "timestamp"))
            return tool
    return None
