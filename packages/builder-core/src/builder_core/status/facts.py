"""What `builder status` knows. A part that cannot be read is null, and `missing` has its cause."""

from __future__ import annotations

from typing import Any

from builder_core.errors import BuilderError
from builder_core.guards import approval
from builder_core.ledger import store
from builder_core.presence.state import WAITS
from builder_core.record.line import Line
from builder_core.record.proof import Proof
from builder_core.record.work import Work
from builder_core.sessions.fleet import members
from builder_core.sessions.fleet.members import Member
from builder_core.sessions.safe_text import safe
from builder_core.switch import state
from builder_core.text import times
from builder_core.undo import recent

_TREE_SECONDS = 5
_SHOWN_LOSSES = 3

Facts = dict[str, Any]


def _session(member: Member) -> Facts:
    session = member.session
    return {
        "harness": session.harness,
        "id": session.id,
        "title": member.title,
        "role": member.role,
        "live": session.is_live,
        "state": session.state,
        "checkout": session.root,
        "branch": member.branch,
        "updated": times.to_rfc3339(session.updated),
    }


def _held(listed: list[Member]) -> list[Facts]:
    """A hold outlasts its session, as that of an unattended run does."""
    with store.reading() as db:
        found = approval.questions(db)
    titles = {(m.session.harness, m.session.id): m.title for m in listed}
    return [
        {
            "for": "yes",
            "harness": hold.harness,
            "session": hold.session,
            "title": titles.get((hold.harness, hold.session)),
            "folder": hold.about.get("folder"),
            **members.hold_fields(hold),
        }
        for hold in found
    ]


def _stopped(member: Member) -> Facts:
    """With no hold that waits, a held call has its yes, or has no code."""
    session = member.session
    return {
        "for": "answer" if session.is_asking else "message",
        "harness": session.harness,
        "session": session.id,
        "title": member.title,
        "folder": session.root,
        **dict.fromkeys(("code", "command", "summary", "at_prompt")),
        "at": times.to_rfc3339(session.updated),
    }


def _waits(listed: list[Member]) -> list[Facts]:
    waiting = (m for m in listed if m.session.state == WAITS)
    return _held(listed) + [_stopped(m) for m in waiting if m.session.is_asking or not m.holds]


def _goal(work: Work) -> Facts | None:
    keys = ("for", "outcome", "non_goals")
    return {key: work.goal.data.get(key) for key in keys} if work.goal else None


def _proof(work: Work) -> Facts:
    proof = Proof(work.line, _TREE_SECONDS, since=work.start)
    checks = [
        {
            "name": check.name,
            "command": safe(check.command),
            "state": check.state,
            "cause": check.cause,
            "part": check.is_part,
            "at": check.receipt and times.to_rfc3339(check.receipt.at),
        }
        for check in proof.checks
    ]
    return {"proved": proof.is_proved, "checks": checks}


def _loss(root: str) -> Facts | None:
    if not (found := recent.loss(root)):
        return None
    from builder_core.undo import diff  # it loads slowly, and a loss is rare

    save, lost = found
    return {
        "id": save.id,
        "at": times.to_rfc3339(save.time),
        "harness": save.harness,
        "command": safe(save.command),
        "lost": diff.names(lost, save.root, _SHOWN_LOSSES),
    }


def gather(cwd: str) -> Facts:
    listed, line, missing = members.members(cwd, reads_context=False), Line(cwd), {}
    facts: Facts = {"waits": None, "goal": None, "proof": None, "loss": None}
    checkout = line.found.root if line.found else cwd
    try:
        facts["waits"] = _waits(listed)
    except BuilderError as error:
        missing["waits"] = str(error)
    try:
        work = Work(line, limit=1)
        facts["goal"] = _goal(work)
    except BuilderError as error:
        missing["goal"] = missing["proof"] = str(error)
    else:
        try:
            facts["proof"] = _proof(work)
        except BuilderError as error:
            missing["proof"] = str(error)
    try:
        facts["loss"] = _loss(checkout)
    except (BuilderError, OSError) as error:
        missing["loss"] = str(error)
    return {
        **facts,
        "checkout": checkout,
        "branch": line.branch,
        "sessions": list(map(_session, listed)),
        "off": state.off_scope(cwd),
        "parts_off": {part: state.off_scope(cwd, part) for part in state.parts_off(cwd)},
        "missing": missing,
    }
