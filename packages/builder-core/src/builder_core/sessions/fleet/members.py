"""The live agent sessions of this machine, with those that wait for the person first."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.harness.transcripts import Log
from builder_core.ledger import holds, store
from builder_core.ledger.holds import Hold
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader
from builder_core.presence import sessions as presence
from builder_core.presence.sessions import Presence
from builder_core.presence.state import WAITS, WORKING
from builder_core.sessions.fleet import titles
from builder_core.system import repository
from builder_core.text import times

_ORDER = {WAITS: 0, WORKING: 1}


class Context(NamedTuple):
    #: The size of the last request, and the model's limit.
    tokens: int | None
    window: int | None
    #: Why there is no percentage.
    cause: str = ""

    @property
    def percent(self) -> int | None:
        return round(100 * self.tokens / self.window) if self.tokens and self.window else None


class Member(NamedTuple):
    session: Presence
    is_own: bool
    role: str | None
    lane: str | None
    branch: str | None
    context: Context
    #: Why each missing value is missing.
    causes: dict[str, str]
    title: str | None = None
    #: Its calls that wait for a yes.
    holds: tuple[Hold, ...] = ()


def _context(session: Presence, logs: dict[str, dict[str, Log]]) -> Context:
    from builder_core.sessions import catalog  # `builder status` has no time for it

    harness, window = session.harness, session.context_window
    provider = catalog.provider(harness)
    if provider is None:
        return Context(None, window, "builder cannot read the transcripts of this harness")
    if harness not in logs:
        logs[harness] = {log.id: log for log in provider.logs()}
    if session.id not in logs[harness]:
        return Context(None, window, "the session has no transcript yet")
    summary = provider.summarize(logs[harness][session.id], None)
    tokens, window = summary.context_tokens or None, summary.context_window or window
    if tokens is None:
        return Context(None, window, "the transcript has no token count")
    return Context(tokens, window, "" if window else "the harness does not give the model's limit")


def contexts(sessions: list[Presence]) -> list[Context]:
    logs: dict[str, dict[str, Log]] = {}
    found = []
    for session in sessions:
        try:
            found.append(_context(session, logs))
        except (BuilderError, OSError) as error:
            found.append(Context(None, None, f"the transcript cannot be read: {error}"))
    return found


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


def _waiting() -> list[Hold]:
    try:
        with store.reading() as db:
            return holds.waiting(db)
    except BuilderError:  # the cause of the missing role says why
        return []


def hold_fields(hold: Hold) -> dict[str, object]:
    """The hold of an earlier release has no command."""
    return {
        "code": hold.code,
        "command": hold.about.get("command"),
        "summary": hold.about.get("summary") or [],
        "at_prompt": bool(hold.about.get("at_prompt")),
        "at": times.to_rfc3339(hold.at),
    }


def members(cwd: str, *, reads_context: bool = True) -> list[Member]:
    """Also those that builder cannot prove to be live. In each state, those come last."""
    sessions = [each for each in presence.known() if each.is_live is not False]
    sessions.sort(key=lambda each: (_ORDER.get(each.state, len(_ORDER)), not each.is_live))
    own, (roles, no_role) = presence.own(), _roles(sessions, cwd)
    sizes = contexts(sessions) if reads_context else [Context(None, None)] * len(sessions)
    listed, waiting = [], _waiting()
    for session, given, context, title in zip(sessions, roles, sizes, titles.of(sessions)):
        role, lane = given.get("role") or None, given.get("lane") or None
        branch, no_branch = _branch(session.root)
        values = {
            "live": (session.is_live, session.doubt or ""),
            "title": (title, "builder has read no message in its transcript"),
            "role": (role, no_role),
            "lane": (lane, no_role),
            "branch": (branch, no_branch),
            "model": (session.model, "no hook has named it"),
            "transcript": (session.transcript, "no hook has named it"),
            "context": (context.percent, context.cause),
        }
        causes = {key: cause for key, (value, cause) in values.items() if value is None}
        is_own = own == (session.harness, session.id)
        held = tuple(h for h in waiting if (h.harness, h.session) == (session.harness, session.id))
        listed.append(Member(session, is_own, role, lane, branch, context, causes, title, held))
    return listed


def shared_checkouts(listed: list[Member]) -> dict[str, list[Member]]:
    """Each folder in which two sessions or more work. Each worktree is its own checkout."""
    by_root: dict[str, list[Member]] = {}
    for member in listed:
        by_root.setdefault(member.session.root, []).append(member)
    return {root: group for root, group in by_root.items() if len(group) > 1}
