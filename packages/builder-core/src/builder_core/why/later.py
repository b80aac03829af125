"""Link a decision to the code that is written after it, up to the commits that carry that code."""

from __future__ import annotations

import time
from contextlib import suppress

from builder_core.errors import BuilderError
from builder_core.ledger import records
from builder_core.ledger.record import Record
from builder_core.record.line import Line
from builder_core.system import git
from builder_core.system.repository import Repository

#: The kind of a record that adds links. Its topic is the id of the decision.
KIND = "link"
_OPEN_SECONDS = 14 * 24 * 3600
#: Commits that follow the first one this closely are parts of one change.
_SERIES_SECONDS = 3600
_MOST_OPEN = 30
_SWITCH = "checkout: moving from "
Moves = list[tuple[str, int, str]]


def head_moves(repo: Repository) -> Moves:
    """The commit, the second and the message of HEAD's latest moves, oldest first."""
    form = ("-n500", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    listed = git.run(repo.root, "log", "--walk-reflogs", *form, "HEAD", "--").out
    rows = (row.split(" ", 2) for row in reversed(listed.split("\n")) if row)
    return [(id, int(name.rpartition("{")[2][:-1]), message) for id, name, message in rows]


def mark(repo: Repository, at: float, *, waits: bool) -> dict[str, object]:
    """The fields with which builder follows a decision's work. With `folder`, it waits for code.

    git's log counts whole seconds, so `seen` tells how many moves of that second came first.
    """
    seen = sum(move[1] >= int(at) for move in head_moves(repo))
    return {"folder": waits and repo.root, "seen": seen}


def since(record: Record, moves: Moves) -> tuple[list[str], bool, set[str]]:
    """The commits on the decision's line after it, whether HEAD is on it now, and its branches."""
    head, names, is_on = record.data.get("head"), {record.topic}, True
    moves, seen = [move for move in moves if move[1] >= int(record.at)], record.data.get("seen")
    made: list[tuple[str, int]] = []
    for commit, second, message in moves[seen if isinstance(seen, int) else 0 :]:
        if message.startswith(_SWITCH) or "(finish): returning to " in message:
            name = message.rpartition(" ")[2].removeprefix("refs/heads/")
            if is_on and commit == head and not made:  # the work moves to a new branch
                names.add(name)
            is_on = name in names
        elif is_on and message.startswith("commit") and not message.startswith("commit (merge)"):
            made.append((commit, second))
    series = [commit for commit, second in made if second <= made[0][1] + _SERIES_SECONDS]
    return series, is_on, names


def settle(cwd: str) -> None:
    """Where the ledger or git is unusable, the next call does it: git's log keeps the facts."""
    with suppress(BuilderError):
        _settle(cwd)


def _settle(cwd: str) -> None:
    line = Line(cwd)
    repo = line.found
    if not repo:
        return
    with records.Reader(cwd) as reader:
        waiting = [
            (record, added)
            for record in reader.find("decision", None, line.repository, _MOST_OPEN)
            if record.data.get("folder") == repo.root and record.at > time.time() - _OPEN_SECONDS
            for added in [reader.find(KIND, record.id, line.repository)]
            if not any(each.data.get("carried") for each in added)
        ]
    if not waiting:
        return
    from builder_core.why import decision, links, shared

    moves = head_moves(repo)
    written = links.uncommitted(repo, min(record.at for record, _ in waiting))
    for record, added in waiting:
        commits, is_on, _ = since(record, moves)
        known = {link.path for each in (record, *added) for link in decision.links_in(each)}
        found = links.committed(repo, "--no-walk=unsorted", *commits[::-1]) if commits else []
        is_carried = bool(found)
        if is_on and not is_carried:
            new = [link for link in written if link.path not in known]
            found = new[: max(links.MOST - len(known), 0)]
        if found:
            data = {"links": decision.stored_links(tuple(found)), "carried": is_carried}
            records.insert(Record(KIND, record.id, data, line.repository))
            shared.add_links(repo, decision.from_record(record), found)
