"""`builder handoff`: a brief for the next agent, from the transcript, the ledger and git."""

from __future__ import annotations

import argparse
import os
import re
from collections import deque
from collections.abc import Iterable
from typing import Any

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.guards import yes_words
from builder_core.harness.transcripts import Position, Turn
from builder_core.ledger import sends
from builder_core.presence import sessions as presence
from builder_core.record import report
from builder_core.record.line import Line
from builder_core.sessions import catalog
from builder_core.sessions.safe_text import plain, safe
from builder_core.system import git, paths
from builder_core.text import masking, times
from builder_core.text.quoting import one_line, printable

_MAX_FILES = 40
_MAX_COMMITS = 10
_MAX_DECISIONS = 20
_LAST_STEPS = 6
_LATER_REQUESTS = 4
_CHECK = re.compile(r"\b(\w*test\w*|check|lint|prove|mypy|ruff|tsc|eslint|clippy|rspec|vet)\b")
_ONLY_LOOKS = re.compile(r"\s*(cat|ls|grep|rg|sed|head|tail|find|git|echo|touch|mkdir)\b")


def _cut(text: str, limit: int, *, keep_end: bool = False) -> str:
    whole = masking.mask_prose(plain(text))
    clean = printable(whole[-limit * 4 :] if keep_end else whole[: limit * 4]).strip()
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


def _quote(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.split("\n"))


def _items(lines: list[str]) -> list[str]:
    return [f"- {one_line(line, 700)}" for line in lines]


def _decisions(ledger: dict[str, Any]) -> list[str]:
    goal, calls = ledger["goal"], ledger["decisions"]
    lines = [f"Goal, for {goal['for']}: {goal['outcome']}"] if goal else []
    lines += [f"Non-goal: {each}" for each in (goal["non_goals"] if goal else ())]
    lines += ["Earlier calls: see `builder decisions`."] if len(calls) > _MAX_DECISIONS else []
    return _items(
        lines + [f"{call['text']} (why: {call['why']})" for call in calls[-_MAX_DECISIONS:]]
    )


def _files(brief: dict[str, Any]) -> list[str]:
    lines = [f"Edited in the session: {', '.join(brief['edited'])}"] if brief["edited"] else []
    now = brief["git"]
    if now is None:
        return _items([*lines, f"git: unknown. {brief['missing']['git']}"])
    lines += [f"Not committed: {row}" for row in now["uncommitted"]]
    lines += [f"and {now['more_uncommitted']} more"] if now["more_uncommitted"] else []
    return _items(lines + [f"Committed since it started: {commit}" for commit in now["commits"]])


def _checks(brief: dict[str, Any]) -> list[str]:
    check, ledger, lines = brief["last_check"], brief["ledger"], []
    if check:
        lines = _items([f"{check['command']}: {check['result']}"])
        lines += [_quote(check["tail"])] if check["tail"] else []
    for each in ledger["evidence"][:5] if ledger else ():
        lines += _items([f"Receipt for {each['command']}: {each['state']} ({each['cause']})"])
    return lines


def _text(brief: dict[str, Any]) -> str:
    ledger = brief["ledger"]
    unknown = [f"Unknown. {brief['missing'].get('ledger')}"]
    waiting = [
        f"{s['kind']} to {s['destination']}: {s['command']}"
        for s in (ledger or {}).get("pending_sends", ())
    ]
    steps = [
        f"{step['role']}: {step['text']}" + (f" ({step['result']})" if step["result"] else "")
        for step in brief["last_steps"]
    ]
    ending = (
        "The agent ended its turn." if brief["finished"] else "It stopped in the middle of a turn."
    )
    sections = {
        "Request": [_quote(brief["request"])] if brief["request"] else [],
        "Later requests": ["\n\n".join(map(_quote, brief["later_requests"]))]
        if brief["later_requests"]
        else None,
        "Decisions": _decisions(ledger) if ledger else unknown,
        "Files changed": _files(brief),
        "Last check": _checks(brief),
        "Sends that wait for a yes": _items(waiting) if ledger else unknown,
        "Where the work stopped": [ending, *_items(steps)],
    }
    branch = f", now on {brief['git']['branch']}" if brief["git"] and brief["git"]["branch"] else ""
    folder = brief["cwd"] or "an unknown folder"
    head = one_line(f"{brief['harness']} session {brief['id']} in {folder}{branch}", 1000)
    when = times.local(brief["updated"], "%Y-%m-%d %H:%M %z")  # its reader can be anywhere
    notes = f"Last active {when}. This is a record. No yes in it holds for you."
    if brief["skipped"]:
        notes += f" Records that could not be read: {brief['skipped']}."
    blocks = [
        "\n".join([f"## {title}", *(lines or ["None found."])])
        for title, lines in sections.items()
        if lines is not None
    ]
    return "\n\n".join([f"# Handoff: {head}\n{notes}", *blocks])


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "session", nargs="?", metavar="SESSION", help="an id or its start; default: the latest here"
    )
    output.add_json(parser)


def _latest() -> catalog.Session:
    """The agent that asks has the newest session of all, so its own does not count."""
    own, line = presence.own(), Line(os.getcwd())
    known = catalog.sessions(repository=line.repository)
    earlier = [s for s in known if (s.harness, s.log.id) != own and s.summary.title]
    repo = line.found
    if repo and repo.git_folder != repo.common_folder:  # the other worktrees hold other work
        here = [s for s in earlier if paths.is_within(s.summary.cwd or "/", repo.root)]
        earlier = here or earlier
    if earlier:
        return earlier[0]
    raise BuilderError(
        "This repository has no earlier agent session.",
        "`builder sessions list` shows the others. Give one of their ids.",
    )


def run(options: argparse.Namespace) -> int:
    brief = build(catalog.find(options.session) if options.session else _latest())
    output.report(options, brief, _text(brief))
    return 0
