"""The full-text index of turns. A row's id is its log's number, then its place in that log."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from builder_core.sessions.index.store import DamageError, Database, Layout, storable

LAYOUT = Layout(
    "search.db",
    3,
    """
    CREATE TABLE logs (
        number INTEGER PRIMARY KEY, key TEXT UNIQUE, harness TEXT, stamp TEXT, resume TEXT,
        settled INTEGER
    );
    CREATE VIRTUAL TABLE turns USING fts5(text, role UNINDEXED, at UNINDEXED, columnsize = 0)
    """,
)
_BITS = 28


class State(NamedTuple):
    number: int
    harness: str
    stamp: str
    #: The provider's notes, as JSON.
    resume: str
    #: How many turns a later reading leaves as they are. Those after them had no result yet.
    settled: int

    def notes(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.resume))
        except (ValueError, TypeError) as error:
            raise DamageError("a position is not valid") from error


class Match(NamedTuple):
    role: str
    at: float | None
    excerpt: str


def states(db: Database) -> dict[str, State]:
    rows = db.execute("SELECT key, number, harness, stamp, resume, settled FROM logs")
    return {row[0]: State(*row[1:]) for row in rows}


def begin(db: Database, key: str, harness: str) -> State:
    statement = "INSERT INTO logs VALUES (NULL, ?, ?, '', '{}', 0)"
    return State(db.execute(statement, (key, harness)).lastrowid or 0, harness, "", "{}", 0)


def save(db: Database, number: int, stamp: str, notes: dict[str, Any], settled: int) -> None:
    db.execute(
        "UPDATE logs SET stamp = ?, resume = ?, settled = ? WHERE number = ?",
        (stamp, json.dumps(notes), settled, number),
    )


def _span(number: int, start: int = 0) -> tuple[int, int]:
    return (number << _BITS) + start, ((number + 1) << _BITS) - 1


def cut(db: Database, number: int, keep: int) -> None:
    db.execute("DELETE FROM turns WHERE rowid BETWEEN ? AND ?", _span(number, keep))


def drop(db: Database, number: int) -> None:
    cut(db, number, 0)
    db.execute("DELETE FROM logs WHERE number = ?", (number,))


def add(db: Database, number: int, place: int, turn: Match) -> None:
    statement = "INSERT INTO turns (rowid, role, at, text) VALUES (?, ?, ?, ?)"
    db.execute(statement, (_span(number, place)[0], *turn))


def replace(db: Database, number: int, stamp: str, some: list[Match]) -> None:
    """Keep only these turns of the log. The next reading starts from its top."""
    save(db, number, "", {}, 0)
    cut(db, number, 0)
    for place, turn in enumerate(some):
        add(db, number, place, turn)
    save(db, number, stamp, {}, 0)


def _query(words: list[str]) -> str:
    """Each word is a quoted string, so FTS5 sees no operator in it."""
    return " ".join('"' + storable(word).replace('"', '""') + '"' for word in words)


def counts(db: Database, words: list[str]) -> dict[int, int]:
    """For each log's number, how many of its turns hold all the words."""
    statement = f"SELECT rowid >> {_BITS}, count(*) FROM turns WHERE turns MATCH ? GROUP BY 1"
    return dict(db.execute(statement, (_query(words),)))


def matches(db: Database, number: int, words: list[str], limit: int) -> list[Match]:
    rows = db.execute(
        "SELECT role, at, snippet(turns, 0, '', '', '...', 20) FROM turns "
        "WHERE turns MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid LIMIT ?",
        (_query(words), *_span(number), limit),
    )
    return [Match(*row) for row in rows]
