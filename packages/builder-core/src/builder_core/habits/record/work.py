"""The goal and the decisions of one piece of work."""

from __future__ import annotations

from builder_core.habits.record.line import Line
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader


def short_id(record: Record) -> str:
    return record.id[:6]


def on_line(reader: Reader, line: Line, kind: str, limit: int = -1) -> list[Record]:
    """The newest first."""
    found = {
        record.id: record
        for name, start, end in line.spans()
        for record in reader.find(kind, name, line.repository, limit)
        if start <= record.at < end
    }
    return sorted(found.values(), key=lambda record: record.at, reverse=True)


def superseded(decisions: list[Record]) -> dict[str, str]:
    """The id of each decision that a later one replaces, with the id of that later one."""
    return {
        d.data["supersedes"]: d.id for d in decisions if isinstance(d.data.get("supersedes"), str)
    }


class Work:
    """The records on a line since the work before it was marked as done.

    With `or_finished`, work that is done still counts until the next piece has a record.
    """

    def __init__(self, line: Line, *, or_finished: bool = False, limit: int = -1) -> None:
        self.line = line
        with Reader(line.cwd) as reader:
            ends = [record.at for record in on_line(reader, line, "done", 2)]
            goals = on_line(reader, line, "goal", 1)
            decisions = on_line(reader, line, "decision", limit)
            proofs = on_line(reader, line, "proof", 1)
        #: When the last record of any of these kinds was made.
        self.last_active = max((r[0].at for r in (goals, decisions, proofs) if r), default=0.0)
        self.is_finished = bool(ends) and ends[0] >= self.last_active
        starts = ends[1:] if self.is_finished and or_finished else ends
        self.start = starts[0] if starts else 0.0
        self.goal = next((goal for goal in goals if goal.at > self.start), None)
        replaced = superseded(decisions)
        #: Those in force, oldest first.
        self.decisions = [
            d for d in reversed(decisions) if d.at > self.start and d.id not in replaced
        ]
        self.has_proof = any(proof.at > self.start for proof in proofs)
