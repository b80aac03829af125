"""Calls that wait for the person's yes."""

from __future__ import annotations

import json
import sqlite3
import time
from typing import Any, NamedTuple

from builder_core.ledger import damage

#: How long a held call waits for its yes, and how long a yes then lasts.
PENDING_SECONDS = 24 * 3600
YES_SECONDS = 600

_LETTERS = "abcdefghjkmnpqrstuvwxyz"  # i, l and o look like digits
_WAITS = "approved IS NULL AND used IS NULL AND at > ?"
_HAS_FINDINGS = """instr(about, '"findings": [[')"""


class Hold(NamedTuple):
    id: int
    code: str
    harness: str
    session: str
    #: What was held: `summary`, and `rules` for an "always" (null where none can cover the call).
    #: A hold of an earlier release lacks `command`, `repository`, `folder` and `at_prompt`.
    #: `findings` has pairs of a repository and the ids of the secrets that a yes lets out there.
    about: dict[str, Any]
    at: float = 0
    action: str = ""


def _all(db: sqlite3.Connection, where: str, *values: object) -> list[Hold]:
    """Newest first."""
    columns = "id, code, harness, session, about, at, action"
    rows = db.execute(f"SELECT {columns} FROM holds WHERE {where} ORDER BY at DESC", values)
    whole = ((row, about) for row in rows if (about := damage.about_of(row)))
    return [Hold(r[0], r[1], r[2], r[3], about, r[5], r[6]) for r, about in whole]


def _one(db: sqlite3.Connection, where: str, *values: object) -> Hold | None:
    return next(iter(_all(db, where, *values)), None)


def _oldest_pending() -> float:
    return time.time() - PENDING_SECONDS


def pending(db: sqlite3.Connection, code: str) -> Hold | None:
    return _one(db, "code = ? AND approved IS NULL AND at > ?", code, _oldest_pending())


def waiting(db: sqlite3.Connection) -> list[Hold]:
    """The holds that still need the person, oldest first."""
    return _all(db, _WAITS, _oldest_pending())[::-1]


def with_findings(db: sqlite3.Connection) -> list[tuple[Hold, bool, str | None]]:
    """Each hold of a secret, whether it got a yes, and its call if that can be at a prompt now."""
    own = "FROM sends s WHERE (s.harness, s.session) = (h.harness, h.session)"
    its = f"s.code = h.code AND s.at BETWEEN h.at - 60 AND h.at + {PENDING_SECONDS}"
    query = (
        f"SELECT approved IS NOT NULL OR EXISTS (SELECT 1 {own} AND {its}"
        " AND s.state IN ('run', 'failed')),"
        f" (SELECT CASE WHEN {its} THEN call END {own} ORDER BY s.id DESC LIMIT 1)"
        " FROM holds h WHERE id = ?"
    )
    found = []
    for hold in _all(db, _HAS_FINDINGS):
        has_yes, call = db.execute(query, (hold.id,)).fetchone()
        found.append((hold, bool(has_yes), call if hold.about.get("at_prompt") else None))
    return found


def drop_before(db: sqlite3.Connection, at: float, limit: int) -> int:
    """A hold of a secret stays, because the yes for its findings lasts."""
    old = f"SELECT id FROM holds WHERE at < ? AND NOT {_HAS_FINDINGS} LIMIT ?"
    return db.execute(f"DELETE FROM holds WHERE id IN ({old})", (at, limit)).rowcount


def close(db: sqlite3.Connection, answered: list[Hold]) -> None:
    """These wait no longer. Their codes still work, so that the person can make a rule of one."""
    db.executemany(
        "UPDATE holds SET used = ? WHERE id = ?", [(time.time(), h.id) for h in answered]
    )


def code_for(
    db: sqlite3.Connection, harness: str, session: str, action: str, about: dict[str, Any]
) -> str:
    """A second try at one action gets the same code. No two live holds share one."""
    where = f"action = ? AND harness = ? AND session = ? AND {_WAITS}"
    earlier = _one(db, where, action, harness, session, _oldest_pending())
    if earlier and earlier.about.get("findings", []) == about.get("findings", []):
        return earlier.code
    import random  # only a new hold pays for it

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


def approve(
    db: sqlite3.Connection, hold: Hold, *, spent: bool = False, any_session: bool = False
) -> None:
    now, about = time.time(), {**hold.about, "any_session": any_session}
    db.execute(
        "UPDATE holds SET approved = ?, used = ?, about = ? WHERE id = ?",
        (now, now if spent else None, json.dumps(about), hold.id),
    )


def use_yes(
    db: sqlite3.Connection,
    harness: str,
    session: str,
    action: str,
    repository: str | None = None,
    spends: bool = True,
) -> str | None:
    """Spend the yes for this action, if there is one, and return its code."""
    given = _all(
        db, "action = ? AND used IS NULL AND approved > ?", action, time.time() - YES_SECONDS
    )
    own = [hold for hold in given if (hold.harness, hold.session) == (harness, session)]
    shared = [
        hold
        for hold in given
        if repository
        and hold.about.get("any_session")
        and hold.about.get("repository") == repository
    ]
    spent = (own or shared)[:1]
    close(db, spent if spends else [])
    return spent[0].code if spent else None
