"""The person's send rules."""

from __future__ import annotations

import sqlite3
import time

from builder_core.ledger import store


class Rule:
    def __init__(
        self,
        id: int,
        effect: str,
        kind: str,
        destination: str,
        repository: str | None,
        expires: float | None,
    ) -> None:
        self.id = id
        self.effect = effect
        self.kind = kind
        self.destination = destination
        #: None for a rule that holds everywhere.
        self.repository = repository
        self.expires = expires


def insert(
    db: sqlite3.Connection,
    effect: str,
    kind: str,
    destination: str,
    repository: str | None,
    expires: float | None = None,
) -> Rule:
    """A rule that is there already keeps its id, and gets the new expiry."""
    same = (effect, kind, destination, repository)
    found = next(
        (r for r in active(db) if (r.effect, r.kind, r.destination, r.repository) == same), None
    )
    if found:
        db.execute("UPDATE rules SET expires = ? WHERE id = ?", (expires, found.id))
        return Rule(found.id, *same, expires)
    added = db.execute(
        "INSERT INTO rules (effect, kind, destination, repository, expires, made)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (*same, expires, time.time()),
    )
    return Rule(added.lastrowid or 0, *same, expires)


def active(db: sqlite3.Connection) -> list[Rule]:
    rows = db.execute(
        "SELECT id, effect, kind, destination, repository, expires FROM rules"
        " WHERE removed IS NULL AND (expires IS NULL OR expires > ?) ORDER BY id",
        (time.time(),),
    )
    return [Rule(*row) for row in rows]


def read() -> list[Rule]:
    with store.reading() as db:
        return active(db)


def remove(db: sqlite3.Connection, id: int) -> None:
    """The row stays, because the log of sends names it."""
    db.execute("UPDATE rules SET removed = ? WHERE id = ?", (time.time(), id))
