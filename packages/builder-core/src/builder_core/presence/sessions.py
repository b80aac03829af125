"""Which agent sessions run, and what each one does now. Hooks keep one small file for each.

Each tool call comes through `note`, so that path opens no database and starts no process.
"""

from __future__ import annotations

import os
import time

from builder_core.harness import registry
from builder_core.presence.state import ANSWER, CUTS, ENDED, IDLE, WAITS, WORKING, advance
from builder_core.system import cache, paths, repository
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from builder_core.harness.events import Event, Verdict

_FOLDER = "presence"
_KEEP_SECONDS = 24 * 3600


def _count(fields: dict[str, Any], key: str) -> int | None:
    value = fields.get(key)
    return value if isinstance(value, int) and value > 0 else None


class Presence:
    """One top-level agent session, as its last hook left it."""

    def __init__(self, path: str, fields: dict[str, Any], updated: float) -> None:
        self.path = path
        self.fields = fields
        self.updated = updated
        self.harness = payload.text(fields, "harness")
        self.id = payload.text(fields, "id")
        self.cwd = payload.text(fields, "cwd")
        #: The top of its checkout, and the repository's id. Outside one, both are the folder.
        self.root = payload.text(fields, "root")
        self.repository = payload.text(fields, "repository")
        self.transcript = payload.text(fields, "transcript") or None
        self.model = payload.text(fields, "model") or None
        self.context_window = _count(fields, "context_window")
        self.waits_for = payload.text(payload.table(fields, "wait"), "for") or None
        #: "working", "waits", "idle" or "ended". A process that dies leaves it as it was.
        self.state = WAITS if self.waits_for else payload.text(fields, "state") or IDLE
        #: A turn began and did not reach its end.
        self.is_mid_turn = fields.get("mid_turn") is True
        self.host = payload.table(fields, "host")
        self.pid = _count(self.host, "pid")
        #: None where builder cannot tell. `doubt` then says why.
        self.is_live: bool | None = False
        self.doubt: str | None = None
        #: What ended its turn with no hook, such as "a rate limit".
        self.stall: str | None = None

    @property
    def is_asking(self) -> bool:
        return self.waits_for == ANSWER

    @property
    def is_unfinished(self) -> bool:
        """Its last turn did not reach its end, and does not go on. It can still be open."""
        if self.is_live is False:
            return self.is_mid_turn or self.state == WORKING
        return bool(self.stall) or (self.is_mid_turn and self.state == IDLE)


def _stored() -> list[Presence]:
    found = [
        Presence(paths.cache(_FOLDER, key), cache.load(_FOLDER, key), made)
        for key in cache.keys(_FOLDER)
        if (made := cache.made(_FOLDER, key)) is not None  # else another hook has removed it
    ]
    return sorted(found, key=lambda each: each.updated, reverse=True)


def _judged(sessions: list[Presence]) -> list[Presence]:
    from builder_core.presence import host

    host.judge(sessions)
    return sessions


def _is_stale(session: Presence) -> bool:
    return not session.is_live and time.time() - session.updated > _KEEP_SECONDS


def _with_stall(session: Presence) -> Presence:
    """Only the transcript shows that the model's service has refused a request."""
    if session.state == WORKING and session.is_live is not False and session.transcript:
        began = session.fields.get("began")
        since = began if isinstance(began, float) else session.updated
        adapter = session.harness in registry.names() and registry.adapter(session.harness)
        read = getattr(adapter, "stalled", None)
        session.stall = CUTS.get(read(session.transcript, since)) if read else None
        if session.stall:
            session.state, session.waits_for = WAITS, f"a message: it stopped on {session.stall}"
    return session


def known(repository: str | None = None) -> list[Presence]:
    """The live sessions, and the others of the last day. The latest to act comes first."""
    whole = [each for each in _stored() if each.id and each.path.endswith(".json")]
    wanted = [each for each in whole if repository in (None, each.repository)]
    return [_with_stall(each) for each in _judged(wanted) if not _is_stale(each)]


def own() -> tuple[str, str] | None:
    """The harness and the id of the agent session that runs this command."""
    adapter = registry.detect()
    if adapter is None:
        return None
    id = os.environ.get(getattr(adapter, "SESSION_VARIABLE", None) or "")
    if id:
        return adapter.NAME, id
    from builder_core.system import process_table

    above = {process.pid for process in process_table.ancestors()}
    its = [s for s in known() if s.harness == adapter.NAME and s.is_live and s.pid in above]
    return (adapter.NAME, its[0].id) if len(its) == 1 else None


def _sweep() -> None:
    """Drop old files. Mark the dead, as a command in a sandbox cannot see that for itself."""
    for session in _judged(_stored()):
        has_died = session.is_live is False and not session.host.get("gone")
        key = os.path.basename(session.path)
        if _is_stale(session):
            cache.take(_FOLDER, key)
        elif has_died and cache.load(_FOLDER, key) == session.fields:  # else it was just resumed
            cache.save(_FOLDER, key, {**session.fields, "host": {"gone": True}}, keep=None)
            try:
                os.utime(session.path, (session.updated, session.updated))
            except OSError:  # a read-only cache
                return


def _describe(event: Event, fields: dict[str, Any]) -> None:
    fields.update(harness=event.harness, id=event.session)
    if fields.get("cwd") != event.cwd and not (event.subagent and fields.get("cwd")):
        found, folder = repository.find(event.cwd), os.path.realpath(event.cwd)
        fields.update(
            cwd=event.cwd,
            root=found.root if found else folder,
            repository=found.id if found else folder,
        )
    if event.subagent:  # it has its own model and transcript
        return
    given = {
        "transcript": event.transcript,
        "model": event.model,
        "context_window": event.context_window,
    }
    fields.update({key: value for key, value in given.items() if value})


def _record(event: Event, fields: dict[str, Any]) -> None:
    """Write the ledger's record at a start, and again once a later hook knows more."""
    facts = [fields.get("transcript"), fields.get("model")]
    if fields.get("recorded") == facts and event.kind != "session-start":
        return
    from builder_core.ledger import records, store
    from builder_core.ledger.record import Record

    data = {key: fields.get(key) for key in ("harness", "id", "transcript", "cwd", "model")}
    try:
        records.insert(
            Record("session", topic(event.harness, event.session), data, fields["repository"])
        )
    except store.UnavailableError:  # the next prompt or stop tries again
        fields.pop("recorded", None)
    else:
        fields["recorded"] = facts


def topic(harness: str, id: str) -> str:
    """The topic of the ledger's records about one agent session."""
    return f"{harness} {id}"


def note(event: Event, verdict: Verdict) -> None:
    """Keep what a hook's event, and builder's answer to it, show about the session."""
    if not event.session:
        return
    key = f"{event.session_key()}.json"
    before = cache.load(_FOLDER, key)
    fields = dict(before)
    _describe(event, fields)
    advance(fields, event, verdict)
    if event.kind in ("session-start", "prompt", "stop") and not event.subagent:
        from builder_core.presence import host

        fields["host"] = host.find(event.harness)
        _record(event, fields)
    elif fields["state"] != ENDED and payload.table(fields, "host").get("gone"):
        del fields["host"]  # it acts, so another process has it now
    if fields == before:
        cache.touch(_FOLDER, key)
    else:
        cache.save(_FOLDER, key, fields, keep=None)
    if event.kind == "prompt":
        _sweep()
