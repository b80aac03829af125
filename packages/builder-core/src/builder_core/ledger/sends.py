"""The log of sends: one row for each send in each call."""

from __future__ import annotations

import contextlib
import math
import sqlite3
import time
from typing import Any, NamedTuple

from builder_core.ledger import backlog, damage, holds, store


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
#: Two copies of a hook log one call within this time.
_REPEAT_SECONDS = 10
#: After this wait for the lock, the next send moves the backlog.
_WAIT_SECONDS = 0.25
_OPEN = ("held", "allowed")


def add(db: sqlite3.Connection, entries: list[Entry]) -> None:
    db.executemany(f"INSERT INTO sends ({_COLUMNS}) VALUES ({', '.join('?' * 12)})", entries)


def just_allowed(db: sqlite3.Connection, call: str) -> bool:
    """Whether another copy of the hook passed this same call a moment ago."""
    query = "SELECT 1 FROM sends WHERE call = ? AND state = 'allowed' AND at > ?"
    return db.execute(query, (call, time.time() - _REPEAT_SECONDS)).fetchone() is not None


def _end(db: sqlite3.Connection, call: str, state: str, if_held: str, at: float) -> None:
    db.execute(
        "UPDATE sends SET state = ?, cover = coalesce(cover, ?)"
        " WHERE call = ? AND state IN ('held', 'allowed')"
        " AND at = (SELECT max(at) FROM sends WHERE call = ? AND at <= ?)",
        (state, if_held, call, call, at),
    )
    # The person said yes at the harness's prompt, or made a rule that let the call go.
    query = "SELECT harness, session, command FROM sends WHERE call = ?"
    ran = set(map(tuple, db.execute(query, (call,))))
    waits = [hold for hold in holds.waiting(db) if hold.at <= at]
    holds.close(db, [h for h in waits if (h.harness, h.session, h.about.get("command")) in ran])


def _new_entries(db: sqlite3.Connection, change: dict[str, Any]) -> list[Entry]:
    """Empty if the ledger has them: a file leaves the backlog only after the commit."""
    entries = [Entry(*row) for row in change.get("add", ())]
    if not entries:
        return []
    first = entries[0]
    since = first.at - _REPEAT_SECONDS if change["once"] else math.inf
    query = "SELECT 1 FROM sends WHERE call = ? AND (at = ? OR state = 'allowed' AND at > ?)"
    return [] if db.execute(query, (first.call, first.at, since)).fetchone() else entries


def _store(change: dict[str, Any]) -> None:
    backlog.put(change)
    with contextlib.suppress(store.UnavailableError):
        with store.writing(_WAIT_SECONDS) as db:
            changes = backlog.waiting()
            for each in changes.values():
                add(db, _new_entries(db, each))
                if "end" in each:
                    _end(db, *each["end"])
        for name in changes:
            backlog.remove(name)


def keep(entries: list[Entry], *, once: bool = False) -> None:
    """Log one call, also while the ledger is busy. With `once`, a repeat of it adds nothing."""
    _store({"add": entries, "once": once})


def finish(call: str, state: str, if_held: str) -> None:
    _store({"end": [call, state, if_held, time.time()]})


def _ended(entries: list[Entry], call: str, state: str, if_held: str, at: float) -> list[Entry]:
    last = max((e.at for e in entries if e.call == call and e.at <= at), default=None)
    return [
        e._replace(state=state, by=e.by or if_held)
        if (e.call, e.at) == (call, last) and e.state in _OPEN
        else e
        for e in entries
    ]


def newest(
    limit: int, repository: str | None = None, since: float = 0, branches: tuple[str, ...] = ()
) -> list[Entry]:
    """Oldest first, with those of the backlog. With no repository, those of all.

    With `branches`, only the sends from one of them, or from no branch.
    """
    names = (*branches, "") if branches else ()
    among = f" AND coalesce(branch, '') IN ({', '.join('?' * len(names))})" if names else ""
    changes = backlog.waiting().values()
    with store.reading() as db:
        rows = db.execute(
            f"SELECT {_COLUMNS} FROM sends WHERE (? IS NULL OR repository = ?) AND at >= ?"
            f"{among} ORDER BY id DESC LIMIT ?",
            (repository, repository, since, *names, limit),
        ).fetchall()
        late = [entry for change in changes for entry in _new_entries(db, change)]
    found = [Entry(*row) for row in reversed(rows) if damage.has_types(row)]
    late = [e for e in late if not names or (e.branch or "") in names]
    found += [e for e in late if repository in (None, e.repository) and e.at >= since]
    for change in changes:
        if "end" in change:
            found = _ended(found, *change["end"])
    return sorted(found, key=lambda entry: entry.at)[-limit:]
