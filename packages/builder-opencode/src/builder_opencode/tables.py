"""The session tables of opencode 1 and 2. Both give messages and parts in the shape of 1.

opencode 2 copies each older session to its own tables, and leaves the original in the same file.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

from builder_core.harness import BuilderError
from builder_core.harness.transcripts import Log
from builder_opencode import database, messages_v2

Part = tuple[Any, "dict[str, Any] | None"]


class Session(NamedTuple):
    folder: str | None
    parent: str | None
    #: In milliseconds.
    start: int
    updated: float


class Message(NamedTuple):
    #: Its place in the session.
    key: list[Any]
    id: str
    created: object
    #: Empty for a row that cannot be read.
    fields: dict[str, Any]


class Tables:
    VERSION = 1
    SESSION, MESSAGE, PART = "session", "message", "part"
    _ORDER, _TYPE = "time_created", "NULL"

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def stamps(self) -> Iterator[tuple[Any, Any, str, Any]]:
        """Each session's id, own time and stamp, and the time of its last change of content."""
        rows = "FROM {} WHERE session_id = s.id".format
        stamp = "count(*) || ':' || total(time_updated)"
        query = f"""
            SELECT id, time_updated,
              (SELECT {stamp} {rows(self.MESSAGE)}), (SELECT {stamp} {rows(self.PART)}),
              max((SELECT coalesce(max(time_updated), 0) {rows(self.MESSAGE)}),
                  (SELECT coalesce(max(time_updated), 0) {rows(self.PART)}))
            FROM {self.SESSION} s ORDER BY time_created, id"""
        for session, updated, messages, pieces, streamed in self._db.execute(query):
            yield session, updated, f"{updated} {messages} {pieces}", streamed

    def session(self, session: str) -> Session | None:
        columns = "directory, parent_id, time_created, time_updated"
        query = f"SELECT {columns} FROM {self.SESSION} WHERE id = ?"
        row = self._db.execute(query, (session,)).fetchone()
        if not row:
            return None
        folder, parent = (value if value and isinstance(value, str) else None for value in row[:2])
        start = row[2] if isinstance(row[2], int) else 0
        return Session(folder, parent, start, database.seconds(row[3]) or 0)

    def messages(
        self, session: str, start: int, after: list[Any] | None = None, way: str = "ASC"
    ) -> Iterator[Message]:
        query = f"""
            SELECT {self._ORDER}, id, time_created, {self._TYPE}, {database.DATA}
            FROM {self.MESSAGE}
            WHERE session_id = ? AND time_created >= ? AND ({self._ORDER}, id) > (?, ?)
            ORDER BY {self._ORDER} {way}, id {way}"""
        rows = self._db.execute(query, (session, start, *(after or (-1, ""))))
        for order, message, created, kind, data in rows:
            fields = database.parse(data)
            yield Message([order, message], message, created, self._fields(kind, fields or {}))

    def count(self, session: str, last: list[Any]) -> int:
        where = f"session_id = ? AND ({self._ORDER}, id) <= (?, ?)"
        query = f"SELECT count(id) FROM {self.MESSAGE} WHERE {where}"
        return int(self._db.execute(query, (session, *last)).fetchone()[0])

    def _fields(self, kind: object, stored: dict[str, Any]) -> dict[str, Any]:
        return stored

    def parts(self, message: Message) -> Iterator[Part]:
        query = f"SELECT id, {database.DATA} FROM part WHERE message_id = ? ORDER BY id"
        for part, data in self._db.execute(query, (message.id,)):
            yield part, database.parse(data)

    def has_part(self, part: str) -> bool:
        return bool(self._db.execute("SELECT id FROM part WHERE id = ?", (part,)).fetchone())


class TablesV2(Tables):
    """A reply's parts have rows while it streams. At its end they move into the message's row."""

    VERSION = 2
    SESSION, MESSAGE, PART = "session_v2", "session_message", "session_part"
    _ORDER, _TYPE = "seq", "type"

    def _fields(self, kind: object, stored: dict[str, Any]) -> dict[str, Any]:
        return stored and messages_v2.message(kind, stored)

    def parts(self, message: Message) -> Iterator[Part]:
        content = message.fields.get("content")
        for index, stored in enumerate(content or self._streaming(message.id)):
            for inner, part in enumerate(messages_v2.parts(stored)):
                yield f"{message.id} {index}.{inner}", part

    def _streaming(self, message: str) -> Iterator[object]:
        query = f"SELECT {database.DATA} FROM {self.PART} WHERE message_id = ? ORDER BY ordinal"
        return (database.parse(data) for (data,) in self._db.execute(query, (message,)))

    def has_part(self, part: str) -> bool:
        query = f"SELECT id FROM {self.MESSAGE} WHERE id = ?"
        return bool(self._db.execute(query, (part.rpartition(" ")[0],)).fetchone())


def every(db: sqlite3.Connection) -> list[Tables]:
    """A file with neither kind gives those of 1, so that the first query names what is missing."""
    names = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    return [kind(db) for kind in (Tables, TablesV2) if kind.SESSION in names] or [Tables(db)]


def find(db: sqlite3.Connection, log: Log) -> tuple[Tables, Session]:
    """Of a session that both versions have, the copy that changed last."""
    copies = [(source, found) for source in every(db) if (found := source.session(log.id))]
    if not copies:
        raise BuilderError(
            f"opencode no longer has the session {log.id}.",
            "Run `builder sessions list` for those that it has.",
        )
    return max(copies, key=lambda copy: copy[1].updated)
