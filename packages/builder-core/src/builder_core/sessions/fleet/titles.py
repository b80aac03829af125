"""The title of each live session. A title does not change, so its transcript is read once."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache as once

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.transcripts import Log
from builder_core.presence.sessions import Presence
from builder_core.system import cache
from builder_core.text import payload
from builder_core.text.quoting import one_line

_GROUP = "titles"
_CHARACTERS = 200


def _read(session: Presence, logs: Callable[[str], dict[str, Log]]) -> str:
    from builder_core.sessions.safe_text import safe

    provider = registry.transcript(session.harness) if session.harness in registry.names() else None
    log = provider and logs(session.harness).get(session.id)
    title = provider.summarize(log, None).title if provider and log else None
    return one_line(safe(title or ""), _CHARACTERS)


def _logs(harness: str) -> dict[str, Log]:
    provider = registry.transcript(harness)
    return {log.id: log for log in provider.logs()} if provider else {}


def of(sessions: list[Presence]) -> list[str | None]:
    """A session that had no title is read again after its next hook."""
    logs, found = once(_logs), []
    for session in sessions:
        key = os.path.basename(session.path)
        known = cache.load(_GROUP, key)
        title = payload.text(known, "title")
        if not title and known.get("seen") != repr(session.updated):
            try:
                title = _read(session, logs)
            except (BuilderError, OSError):
                title = ""
            cache.save(_GROUP, key, {"title": title, "seen": repr(session.updated)})
        found.append(title or None)
    return found
