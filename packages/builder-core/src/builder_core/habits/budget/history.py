"""What the person's agent sessions add to the budget: their hours, and one to compact."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.basics.errors import BuilderError
from builder_core.habits.budget import hours
from builder_core.habits.sessions import catalog, presence
from builder_core.habits.sessions.presence_state import IDLE

#: A compaction has its own cost, and a smaller context does not repay it.
_LEAST_TOKENS = 50_000


class Idle(NamedTuple):
    harness: str
    id: str
    cwd: str
    context_tokens: int


class History(NamedTuple):
    hours: hours.Hours
    #: The best session to compact, or why there is none.
    compact: Idle | str


def _largest_idle(sizes: dict[tuple[str, str], int | None]) -> Idle | str:
    idle = [s for s in presence.known() if s.state == IDLE and s.is_live is not False]
    sized = [
        Idle(s.harness, s.id, s.cwd, size)
        for s in idle
        if s.is_live and (size := sizes.get((s.harness, s.id)))
    ]
    best = max(sized, key=lambda session: session.context_tokens, default=None)
    if best and best.context_tokens >= _LEAST_TOKENS:
        return best
    if len(sized) < len(idle):
        return "builder cannot tell the context size of an idle session, or whether it runs"
    return f"no idle session has a context of {_LEAST_TOKENS:,} tokens"


def read(now: float) -> History:
    try:
        sessions, problems = catalog.scan(since=now - hours.HISTORY_DAYS * hours.DAY)
        compact = _largest_idle({(s.harness, s.log.id): s.summary.context_tokens for s in sessions})
    except (BuilderError, OSError) as error:  # the figures still hold without it
        cause = f"the sessions cannot be read ({error})"
        return History(hours.default(cause), cause)
    summaries = (session.summary for session in sessions)
    spans = [(s.started, s.updated) for s in summaries if s.started and s.updated]
    learnt = hours.learn(spans, now)
    unread = f"; logs that cannot be read: {len(problems)}" if problems else ""
    return History(learnt._replace(basis=learnt.basis + unread), compact)
