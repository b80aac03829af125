"""Find a repository's decisions, and those about one path."""

from __future__ import annotations

from builder_core.ledger.records import Reader
from builder_core.record.line import Line
from builder_core.system.repository import Repository
from builder_core.why.decision import Decision, from_record


def every(cwd: str) -> list[Decision]:
    """The newest first, and superseded ones too."""
    line = Line(cwd)
    with Reader(cwd) as reader:
        return list(map(from_record, reader.find("decision", None, line.repository)))


def replaced(decisions: list[Decision]) -> dict[str, str]:
    """The id of each decision that a later one replaces, with the id of that later one."""
    return {each.supersedes: each.id for each in decisions if each.supersedes}


def in_force(repo: Repository, path: str) -> list[Decision]:
    """Those about a path from the top of the repository. Each has only its links to that path.

    The named ones come before the inferred ones, and then the newest first.
    """
    decisions = every(repo.root)
    gone = replaced(decisions)
    found = [
        each._replace(links=links)
        for each in decisions
        if each.id not in gone and (links := tuple(k for k in each.links if k.path == path))
    ]
    return sorted(found, key=lambda each: all(link.inferred for link in each.links))
