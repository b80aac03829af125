"""The records of a rollout that belong to its own thread."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from builder_core.harness import Lines, table, text

#: The IDE extension and the app put open files and attachments above this heading.
_CONTEXT = re.compile(r"\s*(?:#|<).*?^## My request(?: for Codex)?:", re.DOTALL | re.MULTILINE)
_NO_CREDIT = re.compile(r"out of credits|quota exceeded|spend cap", re.IGNORECASE)


class Record(NamedTuple):
    #: The type of an event or of a model's item. For any other record, the type of its line.
    kind: str
    payload: dict[str, Any]
    timestamp: str


def words(content: object) -> str:
    """Codex gives text as a string, or as a list of parts."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    return "\n".join(filter(None, (text(p, "text") for p in content if isinstance(p, dict))))


def lines_of(path: str, place: list[int] | None) -> Lines:
    if not path.endswith(".zst"):
        return Lines(path, place)
    from builder_codex.compressed import CompressedLines

    return CompressedLines(path, place)


def cut_by(record: Record) -> tuple[str, str] | None:
    """The cause and the words of an error that ended a turn."""
    error = table(record.payload, "error") if record.kind == "task_complete" else {}
    if not error:
        return None
    said, code = text(error, "message"), str(error.get("codex_error_info"))
    if "usage_limit" in code:  # one code for a plan's window and for an empty account
        return "credit" if _NO_CREDIT.search(said) else "rate_limit", said
    return "rate_limit" if "rate_limit" in code or "429" in code else "error", said


def _typed(message: str) -> str:
    context = _CONTEXT.match(message)
    return message[context.end() :].strip() if context else message


class Thread:
    """Follows one rollout. `notes` is JSON, so that a later reading can go on from it."""

    def __init__(self, thread_id: str, notes: dict[str, Any]) -> None:
        self._id, self._notes = thread_id, notes

    @property
    def is_subagent(self) -> bool:
        return bool(self._notes.get("is_subagent"))

    def records(self, lines: Lines, line: bytes) -> Iterator[Record]:
        """The line's record, unless it is unreadable or is history that a fork replays."""
        skipped = lines.skipped
        row = lines.parse(line)
        kind, payload = text(row, "type"), table(row, "payload")
        if not kind or not isinstance(row.get("payload"), dict):
            lines.skipped = skipped + 1
            return
        if kind in ("event_msg", "response_item"):
            kind = text(payload, "type")
        if self._is_own(kind, payload, row.get("ordinal")):
            yield Record(kind, payload, text(row, "timestamp"))
        elif kind == "token_count" and table(payload, "info"):  # the fork can report it again
            self._notes["total"] = payload["info"].get("total_token_usage")

    def _is_own(self, kind: str, payload: dict[str, Any], ordinal: object) -> bool:
        notes = self._notes
        if kind == "session_meta":
            if "is_subagent" in notes:  # a copy of the parent's history starts with its header
                notes["replays"] = text(payload, "id") not in ("", self._id)
                return False
            notes["is_subagent"] = "subagent" in table(payload, "source")
            notes["first"] = payload.get("subagent_history_start_ordinal")
            return True
        if isinstance(notes.get("first"), int) and isinstance(ordinal, int):
            return bool(ordinal >= notes["first"])
        # Ids are UUIDs that sort by time, so a replayed turn is older than the fork.
        if kind in ("task_started", "turn_context") and text(payload, "turn_id") >= self._id:
            notes["replays"] = False
        return not notes.get("replays")

    def message(self, record: Record) -> str | None:
        """What the thread was asked. A model item of the role "user" can be injected context."""
        if record.kind == "user_message":  # rollouts from before completed items
            return _typed(text(record.payload, "message"))
        item = table(record.payload, "item")
        if record.kind == "item_completed" and item.get("type") == "UserMessage":
            return _typed(words(item.get("content")))
        return None
