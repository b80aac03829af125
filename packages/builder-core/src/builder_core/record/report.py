"""The report on a piece of work, as data. A missing part is null or empty, and has a cause."""

from __future__ import annotations

import time
from typing import Any

from builder_core.checks import runs
from builder_core.ledger import sends
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader
from builder_core.record import standing
from builder_core.record.line import Line
from builder_core.record.proof import FRESH, Check, Proof, result
from builder_core.record.weakened import shown
from builder_core.record.work import Work, short_id
from builder_core.text import times
from builder_core.text.masking import mask

TREE_SECONDS = 300
_MAX_SENDS = 500
_SENDS_BEFORE_SECONDS = 24 * 3600


def decision_fields(record: Record, replaced_by: str | None = None) -> dict[str, Any]:
    supersedes = record.data.get("supersedes")
    return {
        "id": short_id(record),
        "at": times.to_rfc3339(record.at),
        "by": record.data["by"],
        "text": record.data["text"],
        "why": record.data["why"],
        "line": record.topic or None,
        "supersedes": str(supersedes)[:6] if supersedes else None,
        "superseded_by": replaced_by and replaced_by[:6],
    }


def check_fields(check: Check, since: float = 0) -> dict[str, Any]:
    """`since` is the start of the work."""
    stored = dict(check.receipt.data) if check.receipt else {}
    if stored.get("result") in ("unknown", "none"):
        stored["exit"] = None
    failures = [
        r.at
        for r in check.own
        if check.receipt and r.topic == check.receipt.topic and r.at > since
        if check.state == FRESH and result(r) == "failed"
    ]
    return {
        "name": check.name,
        "command": mask(check.command),
        "state": check.state,
        "cause": check.cause,
        "at": check.receipt and times.to_rfc3339(check.receipt.at),
        **{key: stored.get(key) for key in ("exit", "seconds", "tail")},
        "kind": check.kind,
        "part": check.is_part,
        "checks_nothing": runs.checks_nothing(check.command),
        "failed_earlier": times.to_rfc3339(failures[0]) if failures else None,
    }


def _outside(work: Work) -> list[dict[str, Any]]:
    """A held send that a later try replaces is left out. What remains held still waits."""
    line = work.line
    firsts = [record.at for record in (work.goal, *work.decisions) if record]
    since = max(work.start, min([time.time(), *firsts]) - _SENDS_BEFORE_SECONDS)
    with Reader(line.cwd) as reader:
        folders = reader.folders(line.repository)
    entries = []
    for folder in folders:
        spans = line.spans(folder)
        names = tuple(name for name, _, _ in spans)
        entries += [
            entry
            for entry in (sends.newest(_MAX_SENDS, folder, since, names) if names else ())
            if entry.destination
            and any((entry.branch or line.name) == n and a <= entry.at < z for n, a, z in spans)
        ]
    entries.sort(key=lambda entry: entry.at)
    last = {(entry.kind, entry.destination): entry for entry in entries}
    return [
        {
            "kind": e.kind,
            "destination": e.destination,
            "state": e.state,
            "by": e.by,
            "at": times.to_rfc3339(e.at),
        }
        for e in entries
        if e.state != "held" or last[e.kind, e.destination] is e
    ]


def build(cwd: str, base: str = "") -> dict[str, Any]:
    """`base` is the commit that the work starts from, if a ticket names it."""
    work = Work(Line(cwd), or_finished=True)
    proof = Proof(work.line, TREE_SECONDS, since=work.start)
    goal = work.goal.data if work.goal else {}
    report = {
        "for": goal.get("for"),
        "outcome": goal.get("outcome"),
        "non_goals": goal.get("non_goals"),
        "calls": [decision_fields(record) for record in work.decisions],
        "proved": proof.is_proved,
        "evidence": [check_fields(check, work.born) for check in proof.checks],
        "outside": _outside(work),
        **shown.of_work(work, base),
    }
    review = standing.of(work.line.found.root, base=base) if work.line.found else None
    if review and review.newest:
        report["review"] = review.fields()
    causes = {
        "for": "No goal is recorded. `builder goal` records one.",
        "non_goals": "None are recorded.",
        "calls": "No decision is recorded.",
        "evidence": "Not proved: no check has run. `builder prove` runs one.",
        "outside": "builder saw no send.",
    }
    return {
        **report,
        "missing": {part: cause for part, cause in causes.items() if not report[part]},
    }
