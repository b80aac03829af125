"""The log of sends: one row for each send in each call."""

from __future__ import annotations

import sqlite3
import time
from typing import NamedTuple

from builder_core.ledger import holds, store


class Entry(NamedTuple):
    at: float
    harness: str
    session: str
    call: str
    repository: str | None
    branch: str | None
    kind: str
    destination: str
    command: str
    #: "held", "denied", "allowed", then "run" or "failed" when the harness reports the end.
    state: str
    #: "rule 3" or "yes k482". For a held send, None.
    by: str | None
    code: str | None


_COLUMNS = (
    "at, harness, session, call, repository, branch, kind, destination, command, state, cover, code"
)


def add(db: sqlite3.Connection, entries: list[Entry]) -> None:
    db.executemany(f"INSERT INTO sends ({_COLUMNS}) VALUES ({', '.join('?' * 12)})", entries)


def just_allowed(db: sqlite3.Connection, call: str) -> bool:
    """Whether another copy of the hook passed this same call a moment ago."""
    query = "SELECT 1 FROM sends WHERE call = ? AND state = 'allowed' AND at > ?"
    return db.execute(query, (call, time.time() - 10)).fetchone() is not None


def finish(call: str, state: str, if_held: str) -> None:
    with store.writing() as db:
        db.execute(
            "UPDATE sends SET state = ?, cover = coalesce(cover, ?)"
            " WHERE call = ? AND state IN ('held', 'allowed')"
            " AND at = (SELECT max(at) FROM sends WHERE call = ?)",
            (state, if_held, call, call),
        )
        # The person said yes at the harness's prompt, or made a rule that let the call go.
        query = "SELECT harness, session, command FROM sends WHERE call = ?"
        ran = set(map(tuple, db.execute(query, (call,))))
        waits = holds.waiting(db)
        holds.close(db, [h for h in waits if (h.harness, h.session, h.about.get("command")) in ran])


def newest(limit: int, repository: str | None = None, since: float = 0) -> list[Entry]:
    """Oldest first. With no repository, those of all."""
    with store.reading() as db:
        rows = db.execute(
            f"SELECT {_COLUMNS} FROM sends WHERE (? IS NULL OR repository = ?) AND at >= ?"
            " ORDER BY id DESC LIMIT ?",
            (repository, repository, since, limit),
        ).fetchall()
    return [Entry(*row) for row in reversed(rows)]
