"""A decision and its links to code, whether the ledger or a file of the team holds it."""

from __future__ import annotations

from typing import Any, NamedTuple

from builder_core.ledger.record import Record
from builder_core.text import payload


class Link(NamedTuple):
    #: From the top of the repository, with `/`. It is a file or a folder.
    path: str
    line: int | None = None
    #: A digest of that line's text, which finds the line after it moves.
    anchor: str = ""
    #: A commit that carried the file. A rebase or a squash merge can have replaced it.
    commit: str = ""
    #: True if nobody named the path: the work changed it.
    inferred: bool = False
    #: git's id of the file's content, which a rename and a squash merge both keep.
    blob: str = ""


class Decision(NamedTuple):
    #: The whole id. People see its first six characters.
    id: str
    what: str
    why: str
    at: float = 0.0
    #: The id of the decision that this one replaces.
    supersedes: str = ""
    session: str = ""
    harness: str = ""
    #: The outcome of the goal that the work served.
    goal: str = ""
    links: tuple[Link, ...] = ()
    by: str = "agent"
    #: The line of work that it was made on.
    branch: str = ""
    #: The file that holds it, from the top of the repository. Empty if only the ledger does.
    file: str = ""


def stored_links(links: tuple[Link, ...]) -> list[dict[str, Any]]:
    return [{key: value for key, value in link._asdict().items() if value} for link in links]


def links_in(record: Record) -> tuple[Link, ...]:
    """A record can come from the outbox, which any program can write. So no field is trusted."""
    stored = record.data.get("links")
    return tuple(
        Link(
            each["path"],
            each["line"] if isinstance(each.get("line"), int) else None,
            payload.text(each, "anchor"),
            payload.text(each, "commit"),
            bool(each.get("inferred")),
            payload.text(each, "blob"),
        )
        for each in (stored if isinstance(stored, list) else ())
        if isinstance(each, dict) and payload.text(each, "path")
    )


def from_record(record: Record) -> Decision:
    data = record.data
    return Decision(
        record.id,
        payload.text(data, "text"),
        payload.text(data, "why"),
        record.at,
        payload.text(data, "supersedes"),
        payload.text(data, "session"),
        payload.text(data, "harness"),
        payload.text(data, "goal"),
        links_in(record),
        "person" if data.get("by") == "person" else "agent",
        record.topic,
    )
