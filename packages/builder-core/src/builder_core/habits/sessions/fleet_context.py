"""How full the context of a live agent session is."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.basics import registry
from builder_core.basics.errors import BuilderError
from builder_core.basics.transcripts import Log
from builder_core.habits.sessions.presence import Presence


class Context(NamedTuple):
    #: The size of the last request, and the model's limit.
    tokens: int | None
    window: int | None
    #: Why there is no percentage.
    cause: str = ""

    @property
    def percent(self) -> int | None:
        return round(100 * self.tokens / self.window) if self.tokens and self.window else None


def _read(session: Presence, logs: dict[str, dict[str, Log]]) -> Context:
    harness, window = session.harness, session.context_window
    if harness not in registry.names() or not registry.has_part(harness, "transcript"):
        return Context(None, window, "builder cannot read the transcripts of this harness")
    provider = registry.part(harness, "transcript")
    if harness not in logs:
        logs[harness] = {log.id: log for log in provider.logs()}
    if session.id not in logs[harness]:
        return Context(None, window, "the session has no transcript yet")
    summary = provider.summarize(logs[harness][session.id], None)
    tokens, window = summary.context_tokens or None, summary.context_window or window
    if tokens is None:
        return Context(None, window, "the transcript has no token count")
    return Context(tokens, window, "" if window else "the harness does not give the model's limit")


def of(sessions: list[Presence]) -> list[Context]:
    logs: dict[str, dict[str, Log]] = {}
    found = []
    for session in sessions:
        try:
            found.append(_read(session, logs))
        except (BuilderError, OSError) as error:
            found.append(Context(None, None, f"the transcript cannot be read: {error}"))
    return found
