"""How far a ticket's work has come. git and the ledger answer, so it needs no network."""

from __future__ import annotations

from typing import Any

from builder_core.errors import BuilderError
from builder_core.record import report, standing
from builder_core.record.line import Line
from builder_core.record.proof import FAILED, FRESH, MISSING, STALE, UNKNOWN, Proof
from builder_core.system import git
from builder_core.text import payload
from builder_core.text.quoting import one_line
from builder_core.tickets import moved_base, worktree
from builder_core.tickets.claims import Ticket
from builder_core.tickets.clean import merged
from builder_core.tickets.commits import SECONDS


def _proof(ticket: Ticket) -> str:
    if not worktree.is_there(ticket):
        return UNKNOWN
    proof = Proof(Line(ticket.worktree), report.TREE_SECONDS)
    states = {check.state for check in proof.lacking or proof.checks}
    worst = (state for state in (FAILED, STALE, UNKNOWN) if state in states)
    return FRESH if proof.is_proved else next(worst, MISSING)


def _of_branch(ticket: Ticket, tip: str, is_merged: bool) -> dict[str, Any]:
    folder = ticket.repo.id
    base = moved_base.of_tip(ticket, folder, tip)
    if is_merged and base == tip:  # the base branch now has these very commits
        base = payload.text(payload.table(ticket.fields, "handback"), "base") or ticket.base
    with_content = ("--no-merges", "--full-history", f"{base}..{tip}", "--", ":/")
    count = git.output(folder, "rev-list", "--count", *with_content, seconds=SECONDS)
    return {"commits": int(count), "review": standing.of(folder, tip, base).fields()}


def of(ticket: Ticket) -> dict[str, Any]:
    """A fault in one ticket must not hide the others. It leaves null, and a cause."""
    found: dict[str, Any] = dict.fromkeys(("merged", "commits", "review", "proof"))
    try:
        found["merged"] = merged.is_done(ticket)
        if tip := worktree.tip(ticket):
            found.update(_of_branch(ticket, tip, found["merged"]))
        found["proof"] = _proof(ticket)
    except BuilderError as error:
        return {**found, "progress_cause": error.cause}
    return {**found, "progress_cause": None if tip else "The branch is gone."}


def lines(found: dict[str, Any]) -> list[str]:
    facts = {
        "commits": found["commits"],
        "review": found["review"] and found["review"]["summary"],
        "proof": found["proof"],
        "merged": {True: "yes", False: "no, as last fetched"}.get(found["merged"]),
        "note": found["progress_cause"],
    }
    return [one_line(f"{name}: {fact}") for name, fact in facts.items() if fact is not None]
