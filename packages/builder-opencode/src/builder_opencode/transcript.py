"""opencode's sessions as canonical transcripts. One database holds them all."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator

from builder_core.harness import BuilderError, table, text
from builder_core.harness.transcripts import Log, Position, Summary, Tokens, Turn
from builder_opencode import database, parts
from builder_opencode.conversation import Conversation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TITLE_LENGTH = 200
# A session's own time does not move while a reply streams.
_SESSIONS = """
SELECT id, time_updated,
  (SELECT count(*) || ':' || total(time_updated) FROM message WHERE session_id = session.id),
  (SELECT count(*) || ':' || total(time_updated) FROM part WHERE session_id = session.id),
  (SELECT max(time_updated) FROM part WHERE session_id = session.id)
FROM session ORDER BY time_created, id
"""


def logs() -> list[Log]:
    path = database.path()
    if not os.path.isfile(path):
        return []
    with database.opened(path) as db:
        return [
            Log(
                str(session),
                path,
                f"{updated} {messages} {pieces}",
                max(database.seconds(updated) or 0, database.seconds(streamed) or 0)
                or os.path.getmtime(path),
            )
            for session, updated, messages, pieces, streamed in db.execute(_SESSIONS)
        ]


def summarize(log: Log, earlier: Summary | None) -> Summary:
    """The totals in a session's row include what a fork copied, so this adds up the messages."""
    with database.opened(log.path) as db:
        folder, parent, start = _session(db, log)
        summary = Summary(
            folder, _top(db, parent), started=database.seconds(start), updated=log.modified
        )
        query = (
            f"SELECT id, {database.DATA} FROM message"
            " WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id"
        )
        for message_id, data in db.execute(query, (log.id, start)):
            message = database.parse(data) or {}
            if message.get("role") == "assistant":
                summary.model = text(message, "modelID") or summary.model
                _spend(summary, table(message, "tokens"))
            elif message.get("role") != "user":
                summary.skipped += 1
            elif not summary.title and not parent:
                summary.title = _title(db, message_id)
        return summary


def turns(log: Log, position: Position) -> Iterator[Turn]:
    with database.opened(log.path) as db:
        _, parent, start = _session(db, log)
        yield from Conversation(db, log, is_subagent=bool(parent)).turns(position, start)


def _session(db: sqlite3.Connection, log: Log) -> tuple[str | None, str | None, int]:
    """Its folder, its parent's id, and its start in milliseconds."""
    query = "SELECT directory, parent_id, time_created FROM session WHERE id = ?"
    row = db.execute(query, (log.id,)).fetchone()
    if not row:
        raise BuilderError(
            f"opencode no longer has the session {log.id}.",
            "Run `builder sessions list` for those that it has.",
        )
    folder, parent = (value if value and isinstance(value, str) else None for value in row[:2])
    return folder, parent, row[2] if isinstance(row[2], int) else 0


def _top(db: sqlite3.Connection, session: str | None) -> str | None:
    seen = set()
    while session and session not in seen:
        seen.add(session)
        row = db.execute("SELECT parent_id FROM session WHERE id = ?", (session,)).fetchone()
        session = str(row[0]) if row and row[0] else session
    return session


def _title(db: sqlite3.Connection, message_id: str) -> str | None:
    query = f"SELECT {database.DATA} FROM part WHERE message_id = ? ORDER BY id"
    typed = (parts.typed(database.parse(row[0]) or {}) for row in db.execute(query, (message_id,)))
    return next((said.strip()[:_TITLE_LENGTH] for said in typed if said.strip()), None)


def _spend(summary: Summary, usage: dict[str, Any]) -> None:
    cache = table(usage, "cache")
    counts: list[Any] = [usage.get("input"), usage.get("output"), usage.get("reasoning", 0)]
    counts += [cache.get("read", 0), cache.get("write", 0)]
    if not all(type(count) is int and 0 <= count < 2**40 for count in counts):
        summary.skipped += 1
    elif any(counts):  # all are 0 until the reply is complete
        fresh, output, reasoning, cache_read, cache_write = counts
        sent = fresh + cache_read + cache_write
        if usage.get("total") != sent + output:  # else the output includes the reasoning
            output += reasoning
        spent = (fresh, output, cache_read, cache_write)
        summary.tokens = Tokens(*map(sum, zip(summary.tokens or Tokens(), spent)))
        summary.context_tokens = sent or summary.context_tokens
