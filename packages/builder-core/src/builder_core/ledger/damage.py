"""Tell a whole row from a damaged one. Readers skip the damaged, and `doctor` names them."""

from __future__ import annotations

import sqlite3

from builder_core.ledger import outbox, store
from builder_core.ledger.record import Record
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NUMBERS = ("at", "expires", "made", "removed", "approved", "used")


def has_types(row: sqlite3.Row) -> bool:
    """SQLite lets a column hold any type. Text that is not UTF-8 comes as bytes."""
    return not any(
        isinstance(value, bytes) or (isinstance(value, str) and name in _NUMBERS)
        for name, value in zip(row.keys(), row)
    )


def _object(row: sqlite3.Row, column: str) -> dict[str, Any] | None:
    try:
        value = payload.loads(row[column]) if has_types(row) else None
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def record_of(row: sqlite3.Row) -> Record | None:
    data = _object(row, "data")
    if data is None or not row["id"] or not outbox.has_fields(row["kind"], data):
        return None
    return Record(row["kind"], row["topic"], data, row["repository"], row["id"], row["at"])


def about_of(hold: sqlite3.Row) -> dict[str, Any] | None:
    about = _object(hold, "about")
    return about if about and isinstance(about.get("summary"), list) else None


def rows() -> dict[str, list[int]]:
    """The `rowid` of each damaged row, for each table that has one."""
    tests = {
        "records": record_of,
        "rules": has_types,
        "holds": about_of,
        "sends": has_types,
    }
    found: dict[str, list[int]] = {}
    for table, is_whole in tests.items():
        last = -(2**63)
        while True:
            with store.reading() as db:  # in parts, so that no hook waits long for the lock
                query = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 20000"
                part = db.execute(query, (last,)).fetchall()
            if not part:
                break
            last = part[-1][0]
            found.setdefault(table, []).extend(row[0] for row in part if not is_whole(row))
    return {table: ids for table, ids in found.items() if ids}
