"""A log's usage by model and time, from its requests in the index."""

from __future__ import annotations

from builder_core.harness.transcripts import Tokens, Usage
from builder_core.sessions.index.store import Index

#: Each time zone starts its day on a quarter of an hour.
STEP_SECONDS = 900
#: A request that several logs hold counts for the one that started first.
_SUMS = f"""
    SELECT model, CAST(at / {STEP_SECONDS} AS INTEGER) * {STEP_SECONDS} AS step, tier, sum(cost),
        sum(cache_write_1h), sum(input), sum(output), sum(cache_read), sum(cache_write)
    FROM logs this JOIN requests own ON own.log = this.number
    WHERE this.key = ? AND model IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM requests other JOIN logs rival ON rival.number = other.log
        WHERE other.id = own.id AND (rival.started, rival.key) < (this.started, this.key)
    )
    GROUP BY model, step, tier, cost IS NULL
"""


def of(index: Index, key: str) -> list[Usage]:
    return [
        Usage(model, at, Tokens(*counts), hour, cost, tier)
        for model, at, tier, cost, hour, *counts in index.db.execute(_SUMS, (key,))
    ]
