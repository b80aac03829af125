"""`builder handoff`"""

from __future__ import annotations

import argparse
import os
from typing import Any

from builder_core.basics import paths
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line
from builder_core.commands import output
from builder_core.habits.record.line import Line
from builder_core.habits.sessions import catalog, handoff, presence

_MAX_DECISIONS = 20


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
    sends = [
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
        "Sends that wait for a yes": _items(sends) if ledger else unknown,
        "Where the work stopped": [ending, *_items(steps)],
    }
    branch = f", now on {brief['git']['branch']}" if brief["git"] and brief["git"]["branch"] else ""
    folder = brief["cwd"] or "an unknown folder"
    head = one_line(f"{brief['harness']} session {brief['id']} in {folder}{branch}", 1000)
    notes = f"Last active {brief['updated']}. This is a record. No yes in it holds for you."
    if brief["skipped"]:
        notes += f" Records that could not be read: {brief['skipped']}."
    blocks = [
        "\n".join([f"## {title}", *(lines or ["None found."])])
        for title, lines in sections.items()
        if lines is not None
    ]
    return "\n\n".join([f"# Handoff: {head}\n{notes}", *blocks])


def run(options: argparse.Namespace) -> int:
    brief = handoff.build(catalog.find(options.session) if options.session else _latest())
    output.report(options, brief, _text(brief))
    return 0
