"""What one row of a session file says, and who said it."""

from __future__ import annotations

import re

from builder_core.harness import table, text, times
from builder_core.harness.transcripts import Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Row = dict[str, Any]

INTERRUPTED = "[Request interrupted by user"
#: The harness writes these as the user's messages, and some versions give them no other mark.
_NOT_TYPED = (
    "<task-notification>",
    "<agent-message",
    "<local-command-",
    "<teammate-message",
    "<ide_opened_file>",
    "<ide_selection>",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<system-reminder>",
    INTERRUPTED,
)
#: An editor or a wrapper can put these before the person's words, in the same block.
_CONTEXT = r"(?s)(?:<(ide_\w+|system[-_](?:reminder|instructions?))>.*</\1>\s*)+"
#: The harness gives this name to its own replies, such as the text of an API error.
NO_MODEL = "<synthetic>"
#: Each cause of a stop, by the row's `error`, or by its text in a version that has no such field.
_CUTS = {
    "credit": r"(?i)billing_error|credit balance",
    "rate_limit": r"(?i)rate.limit|limit reached|hit your .*limit|API Error: 429",
}


def time(row: Row) -> float | None:
    """With its milliseconds: a fork can start in the same second as its source."""
    return times.exact(text(row, "timestamp"))


def blocks(content: object) -> list[Row]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []


def words(content: object) -> str:
    return "\n".join(text(b, "text") for b in blocks(content) if b.get("type") == "text").strip()


def _as_typed(said: str) -> str:
    """A slash command is stored as markup."""
    if not said.startswith("<command-"):
        return said
    parts = dict(re.findall(r"<command-(name|args)>(.*?)</command-\1>", said, re.S))
    return f"{parts.get('name', '')} {parts.get('args', '')}".strip() or said


def _is_local_command(said: str) -> bool:
    """Such as /clear. A command that goes to the agent has its message before its name."""
    return said.startswith("<command-name>") and "<command-message>" in said


def _own_words(said: str) -> str:
    context = re.match(_CONTEXT, said) if said.startswith("<") else None
    rest = said[context.end() :] if context else said
    return "" if rest.startswith(_NOT_TYPED) else rest


def cut_by(row: Row) -> str | None:
    """The cause, if the row is the error with which the harness gave up a turn."""
    if row.get("isApiErrorMessage") is not True:
        return None
    said = f"{text(row, 'error')} {words(table(row, 'message').get('content'))[:300]}"
    return next((cause for cause, sign in _CUTS.items() if re.search(sign, said)), "error")


def prompt(row: Row) -> Turn | None:
    """The message in a user row, or in one that was queued in mid-turn."""
    source, content = row, table(row, "message").get("content")
    if row.get("type") == "attachment" and table(row, "attachment").get("type") == "queued_command":
        source, content = row["attachment"], row["attachment"].get("prompt")
    elif row.get("type") != "user":
        return None
    said = [text(block, "text").strip() for block in blocks(content)]
    typed = "\n".join(filter(None, map(_own_words, said)))
    is_typed = (
        typed
        and not _is_local_command(typed)
        and not any(map(row.get, ("isMeta", "isCompactSummary", "isSidechain")))
        and table(source, "origin").get("kind", "human") == "human"
        and row.get("promptSource") != "system"
    )
    if is_typed and (plan := text(row, "planContent").strip()):  # approved, in a cleared context
        return Turn("person", plan, time(row), plan=plan)
    if is_typed:
        return Turn("person", _as_typed(typed), time(row))
    cause = "person" if words(content).startswith(INTERRUPTED) else None
    return Turn("note", words(content), time(row), cut_by=cause) if any(said) else None
