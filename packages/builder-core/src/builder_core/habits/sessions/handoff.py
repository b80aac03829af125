"""A brief with which another agent can go on, from the transcript, the ledger and git."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterable
from typing import Any

from builder_core.basics import git, masking, paths, times
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import printable
from builder_core.basics.transcripts import Position, Turn
from builder_core.habits.guards import yes_words
from builder_core.habits.record import report
from builder_core.habits.record.line import Line
from builder_core.habits.sessions import catalog
from builder_core.habits.sessions.catalog_text import plain, safe
from builder_core.ledger import sends

_MAX_FILES = 40
_MAX_COMMITS = 10
_LAST_STEPS = 6
_LATER_REQUESTS = 4
_CHECK = re.compile(r"\b(\w*test\w*|check|lint|prove|mypy|ruff|tsc|eslint|clippy|rspec|vet)\b")
_ONLY_LOOKS = re.compile(r"\s*(cat|ls|grep|rg|sed|head|tail|find|git|echo|touch|mkdir)\b")


def _cut(text: str, limit: int, *, keep_end: bool = False) -> str:
    part = text[-limit * 4 :] if keep_end else text[: limit * 4]
    clean = printable(masking.mask_prose(plain(part))).strip()
    if len(clean) <= limit:
        return clean
    return "..." + clean[-limit:] if keep_end else clean[:limit] + "..."


def _step(turn: Turn) -> dict[str, Any]:
    call = turn.tool
    if call is None:
        return {"role": turn.role, "text": _cut(turn.text, 600), "result": None}
    states = {True: "passed", False: "failed", None: "no result" if call.output is None else "done"}
    what = ", ".join(call.paths) if call.paths else safe(call.input[:2000])
    return {
        "role": "tool",
        "text": _cut(f"{call.name}: {what}", 300),
        "result": states[call.passed],
    }


class _Story:
    """What one pass over the turns keeps. Its size does not grow with the transcript's."""

    def __init__(self, turns: Iterable[Turn]) -> None:
        self.request: str | None = None
        self.later: deque[str] = deque(maxlen=_LATER_REQUESTS)
        self.edited: dict[str, None] = {}
        self.last: deque[Turn] = deque(maxlen=_LAST_STEPS)
        self.check: Turn | None = None
        for turn in turns:
            if turn.role == "person" and not yes_words.parse(turn.text):
                if self.request is None:
                    self.request = _cut(turn.text, 4000)
                else:
                    self.later.append(_cut(turn.text, 1500))
            if turn.role != "note":
                self.last.append(turn)
            call = turn.tool
            if call and call.passed is not False and len(self.edited) < _MAX_FILES:
                self.edited.update(dict.fromkeys(call.paths))
            if call and call.kind == "shell" and _is_check(call.input[:500]):
                self.check = turn


def _is_check(command: str) -> bool:
    parts = re.split(r"&&|\|\|?|;", command.partition("\n")[0])
    return any(_CHECK.search(part) and not _ONLY_LOOKS.match(part) for part in parts)


def _last_check(turn: Turn | None) -> dict[str, Any] | None:
    if turn is None or turn.tool is None:
        return None
    return {
        "command": _cut(safe(turn.tool.input[:2000]), 300),
        "result": _step(turn)["result"],
        "tail": _cut(safe((turn.tool.output or "")[-4000:]), 600, keep_end=True),
    }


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


def _from_ledger(line: Line, session: catalog.Session) -> dict[str, Any]:
    recorded = report.build(line.cwd)
    own = (
        e
        for e in sends.newest(500, since=session.summary.started or 0)
        if e.session == session.log.id
    )
    last = {(entry.kind, entry.destination): entry for entry in own if entry.destination}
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


def build(session: catalog.Session) -> dict[str, Any]:
    """A part that cannot be read is null, and `missing` has its cause."""
    provider, summary, position = catalog.provider(session.harness), session.summary, Position()
    assert provider
    story = _Story(provider.turns(session.log, position))
    cwd = summary.cwd or ""
    brief: dict[str, Any] = {
        "id": session.log.id,
        "harness": session.harness,
        "cwd": summary.cwd,
        "updated": times.to_rfc3339(summary.updated or session.log.modified),
        "finished": bool(story.last) and story.last[-1].is_final,
        "request": story.request,
        "later_requests": list(story.later),
        "edited": [
            os.path.relpath(p, cwd) if cwd and paths.is_within(p, cwd) else p for p in story.edited
        ],
        "last_check": _last_check(story.check),
        "last_steps": [_step(turn) for turn in story.last],
        "skipped": position.skipped,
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
