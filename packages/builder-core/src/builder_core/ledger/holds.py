"""Calls that wait for the person's yes."""

from __future__ import annotations

import json
import random
import sqlite3
import time
from typing import Any, NamedTuple

#: How long a held call waits for its yes, and how long a yes then lasts.
PENDING_SECONDS = 24 * 3600
YES_SECONDS = 600

_LETTERS = "abcdefghjkmnpqrstuvwxyz"  # i, l and o look like digits


class Hold(NamedTuple):
    id: int
    code: str
    harness: str
    session: str
    #: What was held: `summary`, and `rules` for an "always" (null where none can cover the call).
    about: dict[str, Any]


def _one(db: sqlite3.Connection, where: str, *values: object) -> Hold | None:
    query = f"SELECT id, code, harness, session, about FROM holds WHERE {where} ORDER BY id DESC"
    row = db.execute(query, values).fetchone()
    return Hold(row[0], row[1], row[2], row[3], json.loads(row[4])) if row else None


def _oldest_pending() -> float:
    return time.time() - PENDING_SECONDS


def pending(db: sqlite3.Connection, code: str) -> Hold | None:
    return _one(db, "code = ? AND approved IS NULL AND at > ?", code, _oldest_pending())


def code_for(
    db: sqlite3.Connection, harness: str, session: str, action: str, about: dict[str, Any]
) -> str:
    """A second try at one action gets the same code. No two live holds share one."""
    where = "action = ? AND harness = ? AND session = ? AND approved IS NULL AND at > ?"
    earlier = _one(db, where, action, harness, session, _oldest_pending())
    if earlier:
        return earlier.code
    taken = {
        row[0] for row in db.execute("SELECT code FROM holds WHERE at > ?", (_oldest_pending(),))
    }
    free = [code for c in _LETTERS for n in range(100, 1000) if (code := f"{c}{n}") not in taken]
    code = random.SystemRandom().choice(free)
    db.execute(
        "INSERT INTO holds (code, harness, session, action, about, at) VALUES (?, ?, ?, ?, ?, ?)",
        (code, harness, session, action, json.dumps(about), time.time()),
    )
    return code


def approve(db: sqlite3.Connection, hold: Hold, *, spent: bool = False) -> None:
    now = time.time()
    db.execute(
        "UPDATE holds SET approved = ?, used = ? WHERE id = ?",
        (now, now if spent else None, hold.id),
    )


def use_yes(db: sqlite3.Connection, harness: str, session: str, action: str) -> str | None:
    """Spend the yes for this action, if there is one, and return its code."""
    where = "action = ? AND harness = ? AND session = ? AND used IS NULL AND approved > ?"
    hold = _one(db, where, action, harness, session, time.time() - YES_SECONDS)
    if hold:
        db.execute("UPDATE holds SET used = ? WHERE id = ?", (time.time(), hold.id))
    return hold.code if hold else None
