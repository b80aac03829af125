"""Each session's usage by model and time, from the index that a scan has just brought up to date.

A list of sessions has no need of these rows, so the catalog does not load them.
"""

from __future__ import annotations

from collections.abc import Iterator

from builder_core.harness.transcripts import Tokens, Usage
from builder_core.sessions.catalog import Session
from builder_core.sessions.index import store, summaries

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


def with_usage(sessions: list[Session]) -> list[Session]:
    """Each summary's `usage` then has that of the subagents too."""

    def load(index: store.Index) -> list[Session]:
        summaries.start_from_kept(index)
        entries = summaries.entries(index)

        def rows(session: Session) -> Iterator[Usage]:
            for log in (session.log, *session.subagents):
                key = summaries.key(session.harness, log)
                if key in entries and entries[key].spent is None:
                    yield from entries[key].summary.usage
                for model, at, tier, cost, hour, *counts in index.db.execute(_SUMS, (key,)):
                    yield Usage(model, at, Tokens(*counts), hour, cost, tier)

        return [s.replace(summary=s.summary.replace(usage=list(rows(s)))) for s in sessions]

    return store.use(summaries.LAYOUT, load) if sessions else []
