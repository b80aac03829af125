"""A turn that a refused request has ended. Codex 0.177.3 then runs no Stop hook."""

from __future__ import annotations

from builder_codex.rollout import Record, cut_by
from builder_core.harness import endings, table, text, times


def cause(transcript: str, since: float) -> str | None:
    found = None
    for row in endings.rows(transcript, '"task_'):
        payload, at = table(row, "payload"), text(row, "timestamp")
        if text(payload, "type") in ("task_started", "task_complete"):
            is_new = (times.exact(at) or 0) >= since
            found = cut_by(Record(payload["type"], payload, at)) if is_new else None
    return found[0] if found else None
