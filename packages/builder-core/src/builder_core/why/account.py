"""The answer of `builder why`, as data: the decisions on a place, and the work behind each."""

from __future__ import annotations

import os
from threading import Thread
from typing import Any

from builder_core.errors import BuilderError
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader
from builder_core.record import proof
from builder_core.record.line import Line
from builder_core.system.repository import Repository
from builder_core.text import times
from builder_core.why import commits, finding, later
from builder_core.why.commits import Commit
from builder_core.why.decision import Decision, Link
from builder_core.why.history import History
from builder_core.why.place import FOLDER, GONE, Place

_HOUR, _DAY = 3600, 24 * 3600


def _commit(commit: Commit) -> dict[str, Any]:
    at = times.to_rfc3339(commit.at)
    return {"id": commit.id, "at": at, "author": commit.author, "subject": commit.subject}


def _proof(
    reader: Reader, line: Line, call: Decision, commit: Commit | None, moves: later.Moves
) -> object:
    """The work's last result before its commit, or else its first one after that."""
    branches, moment = {call.branch}, (call.at, call.at + 1)
    for record in reader.find("decision", call.branch, line.repository, during=moment):
        if record.id == call.id:
            branches = later.since(record, moves)[2]

    def find(kind: str, span: tuple[float, float]) -> list[Record]:
        folders = reader.folders(line.repository)
        found = (r for f in folders for b in branches for r in reader.find(kind, b, f, during=span))
        return sorted(found, key=lambda record: -record.at)

    span = (call.at - _HOUR, call.at + _DAY)
    ends = [r.at for r in find("done", span)]
    span = (
        max([span[0], *(at for at in ends if at < call.at)]),
        min([span[1], *(at for at in ends if at > call.at)]),
    )
    receipts = [
        receipt
        for receipt in find("proof", span)
        if proof.result(receipt) in ("passed", "failed") and not receipt.data.get("is_part")
    ]
    if not receipts:
        return None
    end = commit.at + 1 if commit and commit.at >= int(call.at) else span[1]
    last = next((receipt for receipt in receipts if receipt.at < end), receipts[-1])
    at = times.to_rfc3339(last.at)
    return {"command": last.data["command"], "result": proof.result(last), "at": at}


def _link(link: Link, place: Place) -> dict[str, Any]:
    """A renamed file has the name that was asked for."""
    outer, inner = sorted((f"{link.path}/", f"{place.path}/"), key=len)
    is_nested = "." in (link.path, place.path) or inner.startswith(outer)
    path = link.path if is_nested else place.path
    return {"path": path, "line": link.line, "inferred": link.inferred}


def _fields(call: Decision, place: Place, commit: Commit | None, proved: object) -> dict[str, Any]:
    return {
        "id": call.id[:6],
        "at": times.to_rfc3339(call.at) if call.at else None,
        "by": call.by,
        "text": call.what,
        "why": call.why,
        "about": [_link(link, place) for link in call.links],
        "branch": call.branch or None,
        "goal": call.goal or None,
        "proof": proved,
        "commit": commit and _commit(commit),
        "session": call.session or None,
        "harness": call.harness or None,
        "file": call.file or None,
    }


def _nearest_first(calls: list[Decision], line: int, blamed: str) -> list[Decision]:
    """Those on the line, then those of the commit that wrote it, then the nearest."""

    def distance(call: Decision) -> tuple[bool, bool, int]:
        gap = min(abs(link.line - line) if link.line else 1 for link in call.links)
        return gap != 0, not (blamed and any(k.commit == blamed for k in call.links)), gap

    return sorted(calls, key=distance)


def _carried(call: Decision, history: History) -> Decision:
    links = (link._replace(commit=history.carrier(link, call.at)) for link in call.links)
    return call._replace(links=tuple(links))


def build(repo: Repository, place: Place, limit: int) -> dict[str, Any]:
    blames: list[str] = []
    # git walks a long history twice, side by side. A pool's import is slow.
    blame = Thread(target=lambda: blames.append(commits.blamed(repo.root, place.path, place.line)))
    blame.start()
    later.settle(repo.root)
    history = finding.history_of(repo, place.path)
    calls, problems = finding.on_path(repo, place.path, history)
    blame.join()
    blamed = "".join(blames)
    # The history is also empty if git failed or was slow. The second call says which.
    last = history.commits()[:3] or [each.id for each in commits.last(repo.root, place.path)]
    if place.kind == GONE and not (calls or last):
        raise BuilderError(
            f"{place.path!r} is not in this repository, and neither git nor a decision names it.",
            f"Give a path from {os.getcwd()}. `builder decisions WORD` searches.",
            wrong_call=True,
        )
    shown = (_nearest_first(calls, place.line, blamed) if place.line else calls)[:limit]
    if place.kind == FOLDER:  # it can have thousands, so `finding` leaves their commits open
        shown = [_carried(call, history) for call in shown]
    known = commits.by_id(repo.root, {blamed, *last, *(k.commit for c in shown for k in c.links)})
    line, decisions = Line(repo.root), []
    moves = later.head_moves(repo) if shown else []
    with Reader(repo.root) as reader:
        for call in shown:
            commit = next((known[k.commit] for k in call.links if k.commit in known), None)
            proved = _proof(reader, line, call, commit, moves)
            decisions.append(_fields(call, place, commit, proved))
    return {
        **place._asdict(),
        "decisions": decisions,
        "more": len(calls) - len(shown),
        "line_commit": _commit(known[blamed]) if blamed in known else None,
        "commits": [_commit(known[id]) for id in last],
        "problems": problems,
    }
