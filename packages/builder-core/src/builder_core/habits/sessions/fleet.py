"""The live agent sessions of this machine, with those that wait for the person first."""

from __future__ import annotations

from dataclasses import dataclass

from builder_core.basics import repository
from builder_core.basics.errors import BuilderError
from builder_core.habits.sessions import fleet_context, presence
from builder_core.habits.sessions.fleet_context import Context
from builder_core.habits.sessions.presence import Presence
from builder_core.habits.sessions.presence_state import WAITS, WORKING
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader

_ORDER = {WAITS: 0, WORKING: 1}


@dataclass
class Member:
    session: Presence
    is_own: bool
    role: str | None
    lane: str | None
    branch: str | None
    context: Context
    #: Why each missing value is missing.
    causes: dict[str, str]


def role_record(harness: str, id: str, role: str, lane: str | None) -> Record:
    return Record("role", presence.topic(harness, id), {"role": role, "lane": lane or ""})


def _roles(sessions: list[Presence], cwd: str) -> tuple[list[dict[str, str]], str]:
    """The record of each session, and why one can lack it."""
    try:
        with Reader(cwd) as reader:
            found = [reader.latest("role", presence.topic(s.harness, s.id)) for s in sessions]
    except BuilderError as error:
        return [{} for _ in sessions], str(error)
    return [record.data if record else {} for record in found], "the session has recorded none"


def _branch(root: str) -> tuple[str | None, str]:
    try:
        found = repository.find(root)
        if found is None or found.root != root:
            return None, "the folder is no checkout"
        return found.branch(), "HEAD is detached"
    except (OSError, BuilderError) as error:
        return None, f"the checkout cannot be read: {error}"


def members(cwd: str) -> list[Member]:
    """Also those that builder cannot prove to be live. In each state, those come last."""
    sessions = [each for each in presence.known() if each.is_live is not False]
    sessions.sort(key=lambda each: (_ORDER.get(each.state, len(_ORDER)), not each.is_live))
    own, (roles, no_role) = presence.own(), _roles(sessions, cwd)
    listed = []
    for session, given, context in zip(sessions, roles, fleet_context.of(sessions)):
        role, lane = given.get("role") or None, given.get("lane") or None
        branch, no_branch = _branch(session.root)
        values = {
            "live": (session.is_live, session.doubt or ""),
            "role": (role, no_role),
            "lane": (lane, no_role),
            "branch": (branch, no_branch),
            "model": (session.model, "no hook has named it"),
            "transcript": (session.transcript, "no hook has named it"),
            "context": (context.percent, context.cause),
        }
        causes = {key: cause for key, (value, cause) in values.items() if value is None}
        is_own = own == (session.harness, session.id)
        listed.append(Member(session, is_own, role, lane, branch, context, causes))
    return listed


def shared_checkouts(listed: list[Member]) -> dict[str, list[Member]]:
    """Each folder in which two sessions or more work. Each worktree is its own checkout."""
    by_root: dict[str, list[Member]] = {}
    for member in listed:
        by_root.setdefault(member.session.root, []).append(member)
    return {root: group for root, group in by_root.items() if len(group) > 1}
