"""The person's send rules.

A release with no `ask` would skip such a rule, and let its sends go under a wider allow rule. So it
is stored as a deny rule. A row with the negative of its id, never in force, marks it as `ask`.
"""

from __future__ import annotations

import sqlite3
import time

from builder_core.ledger import damage, store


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
    add = (
        "INSERT INTO rules (id, effect, kind, destination, repository, expires, made, removed)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
    )
    stored, now = "deny" if effect == "ask" else effect, time.time()
    id = db.execute(add, (None, stored, *same[1:], expires, now, None)).lastrowid or 0
    if effect == "ask":
        db.execute(add, (-id, "ask", "", "", None, None, now, now))
    return Rule(id, *same, expires)


def active(db: sqlite3.Connection) -> list[Rule]:
    rows = db.execute(
        "SELECT id, CASE WHEN -id IN (SELECT id FROM rules WHERE effect = 'ask')"
        " THEN 'ask' ELSE effect END AS effect, kind, destination, repository, expires FROM rules"
        " WHERE removed IS NULL AND (expires IS NULL OR expires > ?) ORDER BY id",
        (time.time(),),
    )
    # Nobody knows what a damaged limit covered, so it asks about each send.
    return [
        Rule(*row) if damage.has_types(row) else Rule(row["id"], "ask", "any", "*", None, None)
        for row in rows
        if damage.has_types(row) or row["effect"] not in ("allow", "preset")
    ]


def read() -> list[Rule]:
    with store.reading() as db:
        return active(db)


def remove(db: sqlite3.Connection, id: int) -> None:
    """The row stays, because the log of sends names it."""
    db.execute("UPDATE rules SET removed = ? WHERE id = ?", (time.time(), id))
