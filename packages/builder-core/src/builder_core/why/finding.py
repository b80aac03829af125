"""Find a repository's decisions, and those about one path."""

from __future__ import annotations

import os

from builder_core.ledger.records import Reader
from builder_core.record.line import Line
from builder_core.system.repository import Repository
from builder_core.why import later, links, shared
from builder_core.why.decision import Decision, Link, from_record, links_in
from builder_core.why.history import History, later_names


def _joined(*groups: tuple[Link, ...]) -> tuple[Link, ...]:
    """Where two groups have a link to one place, the later group's stands."""
    return tuple({(k.path, k.line): k for group in groups for k in group}.values())


def known(cwd: str) -> tuple[list[Decision], list[str]]:
    """As `every`, with a message for each of the team's files that gives no decision."""
    line = Line(cwd)
    with Reader(cwd) as reader:
        found = {r.id: from_record(r) for r in reader.find("decision", None, line.repository)}
        added = reader.find(later.KIND, None, line.repository)
    for record in reversed(added):
        if own := found.get(record.topic):
            found[own.id] = own._replace(links=_joined(own.links, links_in(record)))
    filed, problems = shared.read(line.found) if line.found else ([], [])
    for each in filed:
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


def about(repo: Repository, path: str, decisions: list[Decision]) -> list[Decision]:
    """Those about a path from the top of the repository, under each name that it has had.

    Each has only its links to that path, with the line and the commit that they have now. The
    named ones come before the inferred ones. A folder has the decisions of all that it holds.
    """
    linked = [each for each in decisions if each.links]
    if not linked:
        return []
    is_folder = os.path.isdir(os.path.join(repo.root, path))
    inside = "" if path == "." else path + "/"
    history = History(repo, path, links.contents(repo, [path]).get(path, ""))
    found = []
    for each in linked:
        own = [
            link if is_folder else link._replace(commit=history.carrier(link, each.at))
            for link in each.links
            if history.has(link, each.at) or (is_folder and link.path.startswith(inside))
        ]
        if own:
            placed = own if is_folder else links.placed(repo, path, own)
            found.append(each._replace(links=tuple(placed)))
    return sorted(found, key=lambda each: all(link.inferred for link in each.links))


def in_force(repo: Repository, path: str) -> list[Decision]:
    """See `about`."""
    decisions = every(repo.root)
    gone = replaced(decisions)
    return about(repo, path, [each for each in decisions if each.id not in gone])


def decided_paths(repo: Repository) -> list[str]:
    """The files and folders that can have a decision in force, under their present names too."""
    decisions = every(repo.root)
    old = replaced(decisions)
    linked = [(k, each.at) for each in decisions if each.id not in old for k in each.links]
    paths = {link.path for link, _ in linked}
    absent = {path for path in paths if not os.path.lexists(os.path.join(repo.root, path))}
    if gone := [(link, at) for link, at in linked if link.path in absent]:
        paths |= later_names(repo, [link for link, _ in gone], min(at for _, at in gone))
    return sorted(paths)
