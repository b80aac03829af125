"""The fields of a brief."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from builder_core.errors import BuilderError
from builder_core.harness.transcripts import Position
from builder_core.ledger import sends
from builder_core.presence import sessions as presence
from builder_core.presence.state import WORKING
from builder_core.record import report
from builder_core.record.line import Line
from builder_core.sessions import catalog
from builder_core.sessions.handoff.calls import Calls, Sent
from builder_core.sessions.handoff.story import Story
from builder_core.system import git
from builder_core.text import times

_MAX_FILES = 40
_MAX_COMMITS = 10
_MAX_SENDS = 100
_LOGGED_RESULTS = {"run": "passed", "failed": "failed", "allowed": "no result"}


def _from_git(line: Line, session: catalog.Session) -> dict[str, Any]:
    started = session.summary.started
    if line.found is None:
        raise BuilderError(f"{line.cwd} is not in a git repository.", "")
    status = git.output(line.found.root, "status", "--porcelain", "-z", "--no-renames", seconds=60)
    rows = [row for row in status.split("\0") if row]
    since = f"--since={times.to_rfc3339(started or 0)}"
    log = git.run(line.found.root, "log", f"-{_MAX_COMMITS}", since, "--format=%h %s")
    return {
        "branch": line.branch,
        "uncommitted": rows[:_MAX_FILES],
        "more_uncommitted": max(len(rows) - _MAX_FILES, 0),
        "commits": log.out.splitlines() if started else [],
    }


def _logged(session: catalog.Session) -> list[sends.Entry]:
    since = session.summary.started or 0
    return [entry for entry in sends.newest(5000, since=since) if entry.session == session.log.id]


def _from_ledger(line: Line, session: catalog.Session) -> dict[str, Any]:
    recorded = report.build(line.cwd)
    last = {
        (entry.kind, entry.destination): entry for entry in _logged(session) if entry.destination
    }
    return {
        "goal": {key: recorded[key] for key in ("for", "outcome", "non_goals")}
        if recorded["for"]
        else None,
        "decisions": recorded["calls"],
        "proved": recorded["proved"],
        "evidence": recorded["evidence"],
        "pending_sends": [
            {"kind": entry.kind, "destination": entry.destination, "command": entry.command}
            for entry in last.values()
            if entry.state == "held"
        ],
    }


def _key(command: str) -> str:
    """The ledger keeps the start of a call, and spells an MCP call with other marks."""
    return "".join(filter(str.isalnum, command[:2000].removeprefix("mcp__")))[:1000]


def _sent(seen: list[Sent], logged: list[sends.Entry]) -> list[dict[str, Any]]:
    """The transcript has each call. The ledger knows which were held, and where the rest went."""
    went = {_key(e.command): e for e in logged if e.state in _LOGGED_RESULTS and e.destination}
    held = {_key(entry.command) for entry in logged} - set(went)
    known = {_key(text) for each in seen for text in (each.call, each.command)}
    found = [each for each in seen if each.result == "passed" or _key(each.call) not in held]
    found += [
        Sent(entry.at, entry.kind, entry.command, entry.command, _LOGGED_RESULTS[entry.state], "")
        for key, entry in went.items()
        if key not in known and entry.kind != "mcp"
    ]
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for each in sorted(found):
        entry = went.get(_key(each.call))
        before = rows.pop((each.command, each.result), {"times": 0})
        rows[each.command, each.result] = {
            "kind": each.kind,
            "destination": entry.destination if entry and entry.kind == each.kind else None,
            "command": each.command,
            "result": each.result,
            "tail": each.tail,
            "times": before["times"] + 1,
        }
    return list(rows.values())


def _read(session: catalog.Session) -> tuple[Story, Calls, int]:
    """A subagent's calls are the session's own. Its words are not."""
    provider, skipped = catalog.provider(session.harness), 0
    assert provider
    story, calls = Story(bool(session.summary.parent)), Calls(session.summary.cwd)
    for log in (session.log, *session.subagents):
        position, at = Position(), 0.0
        for turn in provider.turns(log, position):
            at = max(turn.at or 0, at + 0.001)  # calls with one time keep their order
            result = calls.add(turn.tool, at) if turn.tool else None
            if log is session.log:
                story.add(turn, result)
        skipped += position.skipped
    return story, calls, skipped


def _is_at_work(session: catalog.Session) -> bool:
    its = (s for s in presence.known() if (s.harness, s.id) == (session.harness, session.id))
    return any(s.is_live and s.state == WORKING for s in its)


def build(session: catalog.Session) -> dict[str, Any]:
    """A part that cannot be read is null, and `missing` has its cause."""
    story, calls, skipped = _read(session)
    cwd, logged = session.summary.cwd or "", []
    with suppress(BuilderError):  # the cause goes with the ledger's part
        logged = _logged(session)
    sent, edited = _sent(calls.sent, logged), sorted(calls.edited, key=calls.edited.__getitem__)
    checks = calls.last_checks()
    brief: dict[str, Any] = {
        "id": session.log.id,
        "harness": session.harness,
        "parent": session.summary.parent,
        "cwd": session.summary.cwd,
        "updated": times.to_rfc3339(session.updated),
        "at_work": _is_at_work(session),
        **story.fields(),
        "edited": edited[-_MAX_FILES:],
        "more_edited": len(edited[:-_MAX_FILES]),
        "last_check": checks[0] if checks else None,
        "earlier_checks": checks[1:],
        "sent": sent[-_MAX_SENDS:],
        "more_sent": len(sent[:-_MAX_SENDS]),
        "skipped": skipped,
        "git": None,
        "ledger": None,
        "missing": {},
    }
    for part, read in (("git", _from_git), ("ledger", _from_ledger)):
        try:
            if not os.path.isdir(cwd):
                raise BuilderError("The session's folder is gone, or its log names none.", "")
            brief[part] = read(Line(cwd), session)
        except BuilderError as error:
            brief["missing"][part] = str(error).strip()
    return brief
