"""The folders that hold, or held, one repository. A record is stored under its folder.

A folder that is there tells its own origin. For the time when it is gone, a note keeps that.
"""

from __future__ import annotations

import sqlite3

from builder_core.ledger.record import Record
from builder_core.system import origin
from builder_core.text import payload

#: The kinds that belong to the work. Each other kind stays with its folder.
SHARED_KINDS = ("goal", "decision", "link", "done", "base", "proof")
_NOTE = "folder"


def notes(records: tuple[Record, ...]) -> list[Record]:
    """One for the folder of each shared record. It replaces that folder's earlier note."""
    made = []
    for folder in {r.repository for r in records if r.kind in SHARED_KINDS and r.repository}:
        if repo := origin.at(folder):
            address = origin.address(repo)
            first = origin.first_commit(repo) if address == folder else ""
            data = {"origin": address, "first": first}
            made.append(Record(_NOTE, "", data, folder, f"{_NOTE} {folder}"))
    return made


def same(db: sqlite3.Connection, folder: str) -> list[str]:
    """This folder, then each other clone of it, and each folder that it has left.

    Projects from one template share a first commit. So that commit counts only for a folder that
    is gone and had no remote.
    """
    # This jumps from one folder to the next in the index. DISTINCT would read each record.
    query = """WITH RECURSIVE seen(kind, folder) AS (
            VALUES ('goal', ''), ('decision', ''), (?, '')
            UNION ALL SELECT kind, (
                SELECT min(repository) FROM records WHERE kind = seen.kind AND repository > folder
            ) FROM seen WHERE folder IS NOT NULL
        ) SELECT folder FROM seen ORDER BY kind, folder"""
    others = [
        other
        for other in dict.fromkeys(row[0] for row in db.execute(query, (_NOTE,)))
        if isinstance(other, str) and other not in ("", folder)
    ]
    repo = origin.at(folder) if others else None
    if repo is None:
        return [folder]
    address, found = origin.address(repo), [folder]
    for other in others:
        if there := origin.at(other):
            is_same = origin.address(there) == address
        else:
            note = _note(db, other)
            is_same = address in (other, note.get("origin")) or (
                bool(note.get("first")) and note["first"] == origin.first_commit(repo)
            )
        if is_same:
            found.append(other)
    return found


def _note(db: sqlite3.Connection, folder: str) -> dict[str, object]:
    row = db.execute("SELECT data FROM records WHERE id = ?", (f"{_NOTE} {folder}",)).fetchone()
    try:
        return payload.decode(str(row[0]).encode() if row else b"{}")
    except ValueError:
        return {}
