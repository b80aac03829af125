"""Find a repository's decisions, and those about one path."""

from __future__ import annotations

import os

from builder_core.ledger.records import Reader
from builder_core.record.line import Line
from builder_core.system.repository import Repository
from builder_core.text import payload
from builder_core.why import later, links, shared
from builder_core.why.decision import Decision, Link, from_record, links_in
from builder_core.why.history import History


def _joined(*groups: tuple[Link, ...]) -> tuple[Link, ...]:
    """Where two groups have a link to one place, the later group's stands."""
    return tuple({(k.path, k.line): k for group in groups for k in group}.values())


def known(cwd: str, keys: set[str] | None = None) -> tuple[list[Decision], list[str]]:
    """As `every`, with a message for each of the team's files that gives no decision.

    To decode a long record is slow. With `keys`, it can leave out a decision that replaces none,
    and that has no link with one of those paths or content ids.
    """
    line = Line(cwd)
    filed, problems = shared.read(line.found) if line.found else ([], [])
    words = {payload.dumps(key).split('"')[1] for key in keys or ()}

    def has_key(_id: str, text: str) -> bool:
        return keys is None or not words.isdisjoint(text.split('"'))

    ids = {
        each.id
        for each in filed
        if keys is None
        or each.supersedes
        or any(k.path in keys or k.blob in keys for k in each.links)
    }

    def is_wanted(id: str, text: str) -> bool:
        return id in ids or '"supersedes": "' in text or has_key(id, text)

    with Reader(cwd) as reader:
        added = reader.sift(later.KIND, line.repository, has_key)
        ids.update(record.topic for record in added)
        found = {r.id: from_record(r) for r in reader.sift("decision", line.repository, is_wanted)}
    for record in reversed(added):
        if own := found.get(record.topic):
            found[own.id] = own._replace(links=_joined(own.links, links_in(record)))
    for each in (each for each in filed if each.id in ids or each.id in found):
        # The ledger's words stand: anybody who can commit can change a file.
        own = found.get(each.id)
        found[each.id] = (
            own._replace(file=each.file, links=_joined(each.links, own.links)) if own else each
        )
    return sorted(found.values(), key=lambda each: -each.at), problems


def every(cwd: str) -> list[Decision]:
    """Those of the ledger and of the team's files, newest first. Superseded ones too."""
    return known(cwd)[0]


def replaced(decisions: list[Decision]) -> dict[str, str]:
    """The id of each decision that a later one replaces, with the id of that later one."""
    return {each.supersedes: each.id for each in decisions if each.supersedes}


def history_of(repo: Repository, path: str) -> History:
    return History(repo, path, links.contents(repo, [path]).get(path, ""))


def about(
    repo: Repository, path: str, decisions: list[Decision], history: History | None = None
) -> list[Decision]:
    """Those about a path from the top of the repository, under each name that it has had.

    Each has only its links to that path, with the line and the commit that they have now. The
    named ones come before the inferred ones. A folder has the decisions of all that it holds.
    """
    linked = [each for each in decisions if each.links]
    if not linked:
        return []
    is_folder = os.path.isdir(os.path.join(repo.root, path))
    inside = "" if path == "." else path + "/"
    history = history or history_of(repo, path)
    found = []
    for each in linked:
        own = [
            link if is_folder else link._replace(commit=history.carrier(link, each.at))
            for link in each.links
            if history.has(link, each.at) or link.path.startswith(inside)
        ]
        if own:
            placed = own if is_folder else links.placed(repo, path, own)
            found.append(each._replace(links=tuple(placed)))
    return sorted(found, key=lambda each: all(link.inferred for link in each.links))


def on_path(repo: Repository, path: str, history: History) -> tuple[list[Decision], list[str]]:
    """Those in force, as `about` gives them, and the messages of `known`."""
    is_file = os.path.isfile(os.path.join(repo.root, path))
    decisions, problems = known(repo.root, history.keys() if is_file else None)
    gone = replaced(decisions)
    return about(repo, path, [each for each in decisions if each.id not in gone], history), problems


def in_force(repo: Repository, path: str) -> list[Decision]:
    return on_path(repo, path, history_of(repo, path))[0]
