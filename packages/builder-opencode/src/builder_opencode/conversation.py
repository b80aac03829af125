"""One session's messages as turns. opencode changes rows in place until a reply is complete."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator

from builder_core.harness import table, text
from builder_core.harness.transcripts import Log, Position, Turn
from builder_opencode import database, parts, tables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: After this long with no change, a reply that stops halfway is taken to be over.
_QUIET_SECONDS = 60


class Conversation:
    """Messages before the newest reply are settled. The position names the parts given since."""

    def __init__(self, db: sqlite3.Connection, log: Log, *, is_subagent: bool) -> None:
        self._source, session = tables.find(db, log)
        self._id, self._folder, self._is_subagent = log.id, session.folder or "", is_subagent
        self._is_quiet = time.time() - log.modified > _QUIET_SECONDS

    def turns(self, position: Position, start: int) -> Iterator[Turn]:
        """`start` is when the session began. A fork's copied messages are older."""
        position.restarted = self._was_rewritten(position.resume)
        notes = {} if position.restarted else position.resume
        after, skipped = notes.get("after", [-1, ""]), notes.get("skipped", 0)
        given, newest = set(notes.get("given", ())), self._newest_reply(start)
        unanswered, unsettled, is_settled = [], 0, newest is not None
        for message in self._source.messages(self._id, start, after):
            is_settled = is_settled and message.id != newest
            unread = 0
            for part_id, turn in self._message(message, is_settled):
                if turn is None:
                    unread += 1
                elif turn.tool and turn.tool.output is None:
                    unanswered.append(turn)
                else:
                    if part_id not in given:
                        yield turn
                    (given.discard if is_settled else given.add)(part_id)
            if is_settled:
                after, skipped = message.key, skipped + unread
            else:
                unsettled += unread
        position.resume = {
            "after": after,
            "count": self._source.count(self._id, after),
            "version": self._source.VERSION,
            "given": sorted(given),
            "skipped": skipped,
        }
        position.skipped = skipped + unsettled
        yield from unanswered

    def _was_rewritten(self, notes: dict[str, Any]) -> bool:
        """An undo deletes messages and parts. An upgrade of opencode moves them."""
        return "after" in notes and not (
            notes.get("version", 1) == self._source.VERSION
            and all(map(self._source.has_part, notes["given"]))
            and self._source.count(self._id, notes["after"]) == notes["count"]
        )

    def _newest_reply(self, start: int) -> object:
        rows = self._source.messages(self._id, start, way="DESC")
        return next((row.id for row in rows if row.fields.get("role") == "assistant"), None)

    def _message(self, row: tables.Message, is_settled: bool) -> Iterator[tuple[str, Turn | None]]:
        """Each part's id and turn. The turn is None for what cannot be read."""
        message, at = row.fields, database.seconds(row.created)
        if message.get("role") not in ("user", "assistant"):
            yield row.id, None
            return
        held: tuple[str, Turn] | None = None
        for part_id, part in self._source.parts(row):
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
            call = parts.call(part, text(table(message, "path"), "cwd") or self._folder)
            return Turn("tool", at=began or at, tool=call, todos=parts.todos(part))
        if part["type"] != "text" or not text(part, "text").strip():
            return None
        if message["role"] == "assistant":
            return Turn("note" if message.get("summary") else "agent", part["text"], at)
        typed = "" if self._is_subagent else parts.typed(part)
        return Turn("person", typed, at) if typed else Turn("note", part["text"], at)
