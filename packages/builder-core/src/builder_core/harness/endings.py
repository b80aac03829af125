"""Where a port finds the end of a shell call: in a log, or in a file of saved output.

Each reading is bounded. A file that is absent or unreadable is empty.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any

from builder_core.system.lines import MAX_LINE_BYTES

_SEARCH_BYTES = 16_000_000
_TAIL_BYTES = 2_000_000
_END_BYTES = 500_000


def rows(log: str, word: str, start: int | None = None) -> Iterator[dict[str, Any]]:
    """The JSON lines that hold the word, from this offset. With no offset, the last ones."""
    if not word or not os.path.isfile(log):
        return
    wanted = word.encode("utf-8", "replace")
    try:
        with open(log, "rb") as file:
            start = max(os.path.getsize(log) - _TAIL_BYTES, 0) if start is None else start
            file.seek(start)
            left = _SEARCH_BYTES
            while left > 0 and (line := file.readline(MAX_LINE_BYTES)):
                left -= len(line)
                try:
                    row = json.loads(line) if wanted in line else None
                except (ValueError, RecursionError):  # a line that is cut
                    continue
                if isinstance(row, dict):
                    yield row
    except OSError:
        return


def job_rows(job: str) -> tuple[str, Iterator[dict[str, Any]]]:
    """The name in a job from `events.job_in_log`, and the later lines that hold that name."""
    name, _, rest = job.partition(" ")
    start, _, log = rest.partition(" ")
    return name, rows(log, name, int(start) if start.isdecimal() else None)


def saved_output(path: str) -> str:
    """All of a small file, or both ends of a large one."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            head = file.read(_END_BYTES)
            skip = max(os.path.getsize(path) - _END_BYTES, len(head))
            file.seek(skip)
            tail = file.read(_END_BYTES)
    except OSError:
        return ""
    if skip > len(head):  # a part of a line can read as something else
        head, tail = head[: head.rfind(b"\n") + 1], tail.partition(b"\n")[2]
    return (head + tail).decode("utf-8", "replace")
