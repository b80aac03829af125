"""Add up tokens and cost. What has no price is counted apart, and never as 0."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from builder_core.harness.transcripts import Tokens, Usage
from builder_core.sessions.catalog import Session
from builder_core.sessions.index.usage import STEP_SECONDS
from builder_core.sessions.safe_text import plain
from builder_core.text.quoting import one_line
from builder_core.usage import prices

UNKNOWN = "unknown"


def spent(session: Session, since: float | None, until: float | None = None) -> Iterator[Usage]:
    """Tokens for which the log gives no model or time get the session's last."""
    summary = session.summary
    rows = list(summary.usage)
    totals = zip(summary.tokens or Tokens(), *(row.tokens for row in rows))
    rest = Tokens(*(max(0, total - sum(parts)) for total, *parts in totals))
    for row in [*rows, Usage(summary.model or "", 0, rest)]:
        at = row.at or session.updated
        is_late_enough = since is None or at >= since - since % STEP_SECONDS
        if any(row.tokens) and is_late_enough and (until is None or at <= until):
            yield row._replace(at=at)


def model_of(usage: Usage) -> str:
    return one_line(plain(prices.name_of(usage)), 80) or UNKNOWN


class Total:
    def __init__(self) -> None:
        self.tokens = Tokens()
        #: Of the tokens that have a price. None if none has.
        self.cost: float | None = None
        #: The tokens of each model that has no price.
        self.unpriced: dict[str, int] = {}
        self._sessions: set[tuple[str, str]] = set()

    def add(self, session: Session, usage: Usage, cost: float | None) -> None:
        self._sessions.add((session.harness, session.id))
        self.tokens = Tokens(*map(sum, zip(self.tokens, usage.tokens)))
        if cost is None:
            model = model_of(usage)
            self.unpriced[model] = self.unpriced.get(model, 0) + sum(usage.tokens)
        else:
            self.cost = (self.cost or 0) + cost

    def fields(self) -> dict[str, Any]:
        return {
            "sessions": len(self._sessions),
            "tokens": self.tokens._asdict(),
            "cost": None if self.cost is None else round(self.cost, 6),
            "unpriced": dict(sorted(self.unpriced.items())),
        }


def short(count: int) -> str:
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if count >= size * 0.99995:
            return f"{count / size:.1f}{letter}"
    return str(count)


def dollars(cost: float) -> str:
    return "<$0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"
