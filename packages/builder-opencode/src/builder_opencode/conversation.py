"""One session's messages as turns. opencode changes rows in place until a reply is complete."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator

from builder_core.harness import table, text
from builder_core.harness.transcripts import Log, Position, Turn
from builder_opencode import database, parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: After this long with no change, a reply that stops halfway is taken to be over.
_QUIET_SECONDS = 60
_MESSAGES = f"SELECT time_created, id, {database.DATA} FROM message WHERE session_id = ?"
_PARTS = f"SELECT id, {database.DATA} FROM part WHERE message_id = ? ORDER BY id"


class Conversation:
    """Messages before the newest reply are settled. The position names the parts given since."""

    def __init__(self, db: sqlite3.Connection, log: Log, *, is_subagent: bool) -> None:
        self._db, self._id, self._is_subagent = db, log.id, is_subagent
        self._is_quiet = time.time() - log.modified > _QUIET_SECONDS

    def turns(self, position: Position, start: int) -> Iterator[Turn]:
        """`start` is when the session began. A fork's copied messages are older."""
        position.restarted = self._was_reverted(position.resume)
        notes = {} if position.restarted else position.resume
        after, skipped = notes.get("after", [start, ""]), notes.get("skipped", 0)
        given, newest = set(notes.get("given", ())), self._newest_reply()
        unanswered, unsettled, is_settled = [], 0, newest is not None
        query = f"{_MESSAGES} AND (time_created, id) > (?, ?) ORDER BY time_created, id"
        for created, message_id, data in self._db.execute(query, (self._id, *after)):
            is_settled = is_settled and message_id != newest
            unread = 0
            for part_id, turn in self._message(message_id, data, created, is_settled):
                if turn is None:
                    unread += 1
                elif turn.tool and turn.tool.output is None:
                    unanswered.append(turn)
                else:
                    if part_id not in given:
                        yield turn
                    (given.discard if is_settled else given.add)(part_id)
            if is_settled:
                after, skipped = [created, message_id], skipped + unread
            else:
                unsettled += unread
        position.resume = {
            "after": after,
            "count": self._count(after),
            "given": sorted(given),
            "skipped": skipped,
        }
        position.skipped = skipped + unsettled
        yield from unanswered

    def _count(self, last: list[Any]) -> int:
        query = (
            "SELECT count(id) FROM message WHERE session_id = ? AND (time_created, id) <= (?, ?)"
        )
        return int(self._db.execute(query, (self._id, *last)).fetchone()[0])

    def _was_reverted(self, notes: dict[str, Any]) -> bool:
        """An undo deletes messages and parts."""
        if "after" not in notes:
            return False
        query = "SELECT id FROM part WHERE id = ?"
        is_whole = all(self._db.execute(query, (part,)).fetchone() for part in notes["given"])
        return not is_whole or self._count(notes["after"]) != notes["count"]

    def _newest_reply(self) -> object:
        rows = self._db.execute(f"{_MESSAGES} ORDER BY time_created DESC, id DESC", (self._id,))
        replies = (row for row in rows if text(database.parse(row[2]) or {}, "role") == "assistant")
        return next((row[1] for row in replies), None)

    def _message(
        self, message_id: str, data: object, created: object, is_settled: bool
    ) -> Iterator[tuple[str, Turn | None]]:
        """Each part's id and turn. The turn is None for what cannot be read."""
        message, at = database.parse(data) or {}, database.seconds(created)
        if message.get("role") not in ("user", "assistant"):
            yield message_id, None
            return
        held: tuple[str, Turn] | None = None
        for part_id, raw in self._db.execute(_PARTS, (message_id,)):
            part = database.parse(raw)
            if not part or not text(part, "type") or not isinstance(part_id, str):
                yield part_id, None
            elif turn := self._turn(message, part, at):
                if held:
                    yield held
                if turn.tool and turn.tool.output is None and is_settled:
                    turn.tool.output = ""  # the session went on, so no result will come
                is_reply = message["role"] == "assistant" and not turn.tool
                held = (part_id, turn) if is_reply else None
                if not held:
                    yield part_id, turn
        # The last text can still grow, and only the complete message says if it ends the turn.
        if held and (is_settled or self._is_quiet or table(message, "time").get("completed")):
            held[1].is_final = held[1].role == "agent" and message.get("finish") == "stop"
            yield held

    def _turn(self, message: dict[str, Any], part: dict[str, Any], at: float | None) -> Turn | None:
        if part["type"] == "tool":
            began = database.seconds(table(table(part, "state"), "time").get("start"))
            call = parts.call(part, text(table(message, "path"), "cwd"))
            return Turn("tool", at=began or at, tool=call)
        if part["type"] != "text" or not text(part, "text").strip():
            return None
        if message["role"] == "assistant":
            return Turn("note" if message.get("summary") else "agent", part["text"], at)
        typed = "" if self._is_subagent else parts.typed(part)
        return Turn("person", typed, at) if typed else Turn("note", part["text"], at)
