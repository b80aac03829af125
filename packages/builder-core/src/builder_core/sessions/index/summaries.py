"""The index of each log's summary, and of the model requests that logs can share."""

from __future__ import annotations

import json
from typing import NamedTuple
from zlib import crc32

from builder_core.harness.transcripts import Log, Requests, Summary, Tokens, Usage
from builder_core.sessions.index.store import DamageError, Index, Layout, storable

LAYOUT = Layout(
    "sessions.db",
    6,
    """
    CREATE TABLE logs (
        number INTEGER PRIMARY KEY, key TEXT UNIQUE, harness TEXT, stamp TEXT, started REAL,
        summary TEXT, repository TEXT,
        spent TEXT, -- the sum of the requests that count for this log
        needs_sum INTEGER DEFAULT 0
    );
    CREATE TABLE requests (
        log INTEGER, id INTEGER, input INTEGER, output INTEGER, cache_read INTEGER,
        cache_write INTEGER, model TEXT, at REAL, cache_write_1h INTEGER, cost REAL, tier TEXT,
        PRIMARY KEY (log, id)
    ) WITHOUT ROWID;
    CREATE INDEX requests_by_id ON requests (id)
    """,
)
_MARK_SHARERS = """
    UPDATE logs SET needs_sum = 1 WHERE number IN (
        SELECT other.log FROM requests own JOIN requests other USING (id) WHERE own.log = ?
    )
"""
_SUM = """
    SELECT total(input), total(output), total(cache_read), total(cache_write)
    FROM requests own WHERE log = :log AND NOT EXISTS (
        SELECT 1 FROM requests other JOIN logs ON number = other.log
        WHERE other.id = own.id AND other.log != :log
            AND (-other.output, started, key) < (-own.output, :started, :key)
    )
"""


class Entry(NamedTuple):
    harness: str
    stamp: str
    #: As the provider gave it.
    summary: Summary
    #: What the folder belonged to when the log was read. A worktree can be gone by now.
    repository: str | None
    #: With each shared request counted once. None if the provider names no requests.
    spent: Tokens | None


def key(harness: str, log: Log) -> str:
    return storable(f"{harness}\n{log.id}\n{log.path}")


def start_from_kept(index: Index) -> None:
    if index.kept:
        index.kept.backup(index.db, progress=_refuse_to_wait)


def _refuse_to_wait(status: int, remaining: int, total: int) -> None:
    if status in (5, 6):  # busy or locked. Python would try again without end
        raise DamageError("locked")


def _entry(harness: str, stamp: str, summary: str, repository: str, spent: str | None) -> Entry:
    try:
        fields, place, counts = json.loads(f"[{summary},{repository},{spent or 'null'}]")
        found = Summary(**fields)
        found.tokens = Tokens(*found.tokens) if found.tokens else None
        return Entry(harness, stamp, found, place, Tokens(*counts) if counts else None)
    except (ValueError, TypeError) as error:
        raise DamageError("a summary is not valid") from error


def entries(index: Index) -> dict[str, Entry]:
    rows = index.db.execute("SELECT key, harness, stamp, summary, repository, spent FROM logs")
    return {row[0]: _entry(*row[1:]) for row in rows}


def _number(index: Index, name: str) -> int:
    number: int = index.db.execute("SELECT number FROM logs WHERE key = ?", (name,)).fetchone()[0]
    return number


def _drop_requests(index: Index, number: int) -> None:
    index.db.execute(_MARK_SHARERS, (number,))
    index.db.execute("DELETE FROM requests WHERE log = ?", (number,))
    index.db.execute("UPDATE logs SET spent = NULL, needs_sum = 0 WHERE number = ?", (number,))


def _short(request: str) -> int:
    """63 bits of an id. Numbers are quick to index, and hashlib is slow to import."""
    raw = request.encode("utf-8", "replace")
    return crc32(raw) << 31 ^ crc32(raw[::-1])


def _details(usage: Usage | None) -> tuple[object, ...]:
    if usage is None:
        return (None,) * 5
    return storable(usage.model), usage.at, usage.cache_write_1h, usage.cost, storable(usage.tier)


def _put_requests(index: Index, number: int, requests: Requests) -> None:
    if requests.is_first:
        _drop_requests(index, number)
    rows = (
        (number, _short(name), *tokens, *_details(requests.usage.get(name)))
        for name, tokens in requests.tokens.items()
    )
    index.db.executemany(f"INSERT OR REPLACE INTO requests VALUES (?{', ?' * 10})", rows)
    index.db.execute(_MARK_SHARERS, (number,))


def put(index: Index, name: str, entry: Entry) -> None:
    summary = entry.summary
    stored = json.dumps({**vars(summary), "requests": None})
    index.db.execute("INSERT OR IGNORE INTO logs (key) VALUES (?)", (name,))
    index.db.execute(
        "UPDATE logs SET (harness, stamp, started, summary, repository) = (?, ?, ?, ?, ?) "
        "WHERE key = ?",
        (
            entry.harness,
            entry.stamp,
            summary.started or float("inf"),
            stored,
            json.dumps(entry.repository),
            name,
        ),
    )
    if summary.requests:
        _put_requests(index, _number(index, name), summary.requests)


def drop(index: Index, name: str) -> None:
    _drop_requests(index, _number(index, name))
    index.db.execute("DELETE FROM logs WHERE key = ?", (name,))


def add_up(index: Index) -> bool:
    """Sum the requests of each log that a change has touched. False if there was none."""
    touched = index.db.execute("SELECT number, started, key FROM logs WHERE needs_sum").fetchall()
    for number, started, name in touched:
        sums = index.db.execute(_SUM, {"log": number, "started": started, "key": name}).fetchone()
        spent = json.dumps([int(value) for value in sums])
        index.db.execute(
            "UPDATE logs SET spent = ?, needs_sum = 0 WHERE number = ?", (spent, number)
        )
    return bool(touched)
