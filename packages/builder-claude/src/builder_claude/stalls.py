"""A turn that a refused request has ended. Claude Code 2.1.358 then runs no Stop hook."""

from __future__ import annotations

from collections import deque

from builder_claude.rows import cut_by
from builder_core.harness import endings, text, times


def cause(transcript: str, since: float) -> str | None:
    if not any(endings.rows(transcript, "isApiErrorMessage")):  # most logs need no parsing
        return None
    rows = endings.rows(transcript, '"assistant"')
    for row in deque((r for r in rows if r.get("type") == "assistant"), 1):
        is_new = (times.exact(text(row, "timestamp")) or 0) >= since
        if is_new and not row.get("isSidechain"):
            return cut_by(row)
    return None
