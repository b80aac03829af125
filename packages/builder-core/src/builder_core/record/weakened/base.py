"""The commit that a piece of work starts from."""

from __future__ import annotations

import time

from builder_core.ledger import records
from builder_core.ledger.record import Record
from builder_core.record.line import Line
from builder_core.record.work import Work, on_line
from builder_core.system import git

_TRUNKS = ("main", "master", "trunk", "develop")
_OLD_SECONDS = 14 * 24 * 3600
_MOST_NOTES = 50


def here(line: Line) -> dict[str, str]:
    """The field with which a record says where the work stands."""
    head = git.commit(line.cwd, "HEAD") if line.found else None
    return {"head": head} if head else {}


def note(line: Line, commit: str) -> None:
    """On a trunk, nothing else says that the commits after this one belong to the work."""
    records.add(Record("base", line.name, {"head": commit}, line.repository), line.cwd)


def _nearest(root: str, head: str, commits: list[str]) -> str:
    return git.run(root, "merge-base", head, *commits).out.strip() if commits else ""


def _heads(root: str, found: list[Record]) -> list[str]:
    """A rebase or a clean-up can have removed a commit."""
    names = {str(record.data.get("head")) for record in found if "head" in record.data}
    return [commit for name in sorted(names) if (commit := git.commit(root, name))]


def of(work: Work, root: str, head: str) -> str:
    """Where the branch left its trunk. On a trunk: before the goal, and before what is not pushed.

    Work that is marked as done is left out.
    """
    line = work.line
    with records.Reader(line.cwd) as reader:
        notes = on_line(reader, line, "base", _MOST_NOTES)
        ends = [end for end in on_line(reader, line, "done", 2) if end.at == work.start]
    since = max(work.start, time.time() - _OLD_SECONDS)
    notes = [each for each in [*notes, *filter(None, [work.goal])] if each.at > since]
    is_trunk = line.branch in _TRUNKS
    refs = [f"refs/remotes/*/{name}" for name in ([line.branch] if is_trunk else _TRUNKS)]
    if not is_trunk:
        refs += ["refs/remotes/*/HEAD", *(f"refs/heads/{name}" for name in _TRUNKS)]
    tips = git.output(root, "for-each-ref", "--format=%(objectname)", *refs).split()
    base = _nearest(root, head, tips)
    if is_trunk or base in ("", head):
        starts = [base or head, *_heads(root, notes)]
        base = git.run(root, "merge-base", "--octopus", head, *starts).out.strip() or head
    return _nearest(root, head, [base, *_heads(root, ends)]) or head
