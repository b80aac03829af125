"""`builder ticket list`: each ticket's owner, progress and pull request, and each change."""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.record.lineage import Lineage
from builder_core.system import gh, notify
from builder_core.system.repository import Repository
from builder_core.text.quoting import one_line
from builder_core.tickets import claims, owners, progress, remote_claim
from builder_core.tickets.claims import Ticket
from builder_core.usage import work

_FIELDS = "number,url,state,statusCheckRollup,isCrossRepository"
_PASSED = ("SUCCESS", "NEUTRAL", "SKIPPED")
_PENDING = ("", "PENDING", "EXPECTED")
#: `gh pr list` gives no more checks than this. `gh pr view` gives all.
_PAGE = 100
#: gh gives a run in the queue a start in the year 1.
_NOT_BEGUN = "0002"
_NO_PULL_REQUEST = "the branch has no pull request"


def _is_replaced(run: dict[str, Any], by: dict[str, Any]) -> bool:
    """Runs that overlap, as those of a push and of its pull request do, both count."""
    is_same = all(run.get(key) == by.get(key) for key in ("name", "workflowName", "context"))
    began, later = (each.get("startedAt") or "" for each in (run, by))
    return is_same and _NOT_BEGUN < began < later and later >= (run.get("completedAt") or "")


def _checks(rollup: list[dict[str, Any]]) -> tuple[str, list[str]]:
    """A check run has a conclusion once it ends. A commit status has a state."""
    newest = [run for run in rollup if not any(_is_replaced(run, by) for by in rollup)]
    results = [(each, each.get("conclusion") or each.get("state") or "") for each in newest]
    failed = [each for each, result in results if result not in (*_PASSED, *_PENDING)]
    if failed:
        return "failing", sorted(one_line(f.get("name") or f.get("context") or "") for f in failed)
    if any(result in _PENDING for _, result in results):
        return "pending", []
    return ("passing" if results else "none"), []


def _pull_request(ticket: Ticket) -> tuple[dict[str, Any] | None, str | None]:
    words = ("pr", "list", "--head", ticket.branch, "--state", "all", "--json", _FIELDS)
    try:
        rows = gh.ask(ticket.repo.id, *words)
        if rows == []:
            return None, _NO_PULL_REQUEST
        # The newest comes first. Another person's fork can have a branch of the same name.
        row = min(rows, key=lambda r: (bool(r.get("isCrossRepository")), r["state"] != "OPEN"))
        if len(row.get("statusCheckRollup") or []) >= _PAGE:
            row = gh.ask(ticket.repo.id, "pr", "view", str(int(row["number"])), "--json", _FIELDS)
        checks, failing = _checks(row.get("statusCheckRollup") or [])
        found = {"number": int(row["number"]), "url": one_line(row["url"]), "checks": checks}
        return {**found, "state": one_line(row["state"].lower()), "failing": failing}, None
    except BuilderError as error:
        return None, str(error)
    except (LookupError, TypeError, ValueError, AttributeError):
        return None, str(gh.unexpected())


class Row:
    def __init__(self, ticket: Ticket) -> None:
        self.ticket = ticket
        self.owner = next(iter(owners.of(ticket)), None)
        self.pull_request, self.cause = _pull_request(ticket)
        self.usage: dict[str, Any] | None = None
        self.progress: dict[str, Any] = {}

    def measure(self, meter: work.Meter) -> None:
        """The owner counts too, because it can work here from the main checkout."""
        spans = Lineage(self.ticket.repo, self.ticket.branch).spans
        owner = (self.owner.harness, self.owner.session) if self.owner else None
        self.usage = meter.used({name for name, _, _ in spans}, spans[0][1], owner)
        self.progress = progress.of(self.ticket)

    def fields(self) -> dict[str, object]:
        ticket = self.ticket
        return {
            **{key: getattr(ticket, key) for key in ("id", "state", "branch", "worktree", "base")},
            "base_ref": ticket.base_ref,
            "has_folder": os.path.isdir(ticket.worktree),
            "remote": remote_claim.remote_of(ticket) or None,
            "owner": self.owner._asdict() if self.owner else None,
            "owner_cause": None if self.owner else "no agent session has claimed or changed it",
            "pull_request": self.pull_request,
            "pull_request_cause": self.cause,
            "usage": self.usage,
            **self.progress,
        }

    def facts(self) -> dict[str, str]:
        """What a watch compares. It has no pull request while gh fails."""
        owner, found = self.owner, self.pull_request
        facts = {"state": self.ticket.state, "owner": "none"}
        if owner:  # a session in a shared service goes between live and unknown at each turn
            ending = " (ended)" if owner.live is False else ""
            facts["owner"] = f"{owner.harness} session {owner.session}{ending}"
        if found:
            names = f" ({', '.join(found['failing'])})" if found["failing"] else ""
            checks = f"checks {found['checks']}{names}"
            facts["pull request"] = f"#{found['number']} {found['state']}, {checks}"
        elif self.cause == _NO_PULL_REQUEST:
            facts["pull request"] = "none"
        return facts


def rows(repo: Repository) -> list[Row]:
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(Row, claims.every(repo)))


class Watch:
    def __init__(self, first: list[Row]) -> None:
        self._seen = {row.ticket.id: row.facts() for row in first}

    def changes(self, now: list[Row]) -> list[str]:
        """One line for each ticket that has changed. A failure of gh is no change."""
        before, self._seen, lines = self._seen, {}, []
        for row in now:
            id, facts = row.ticket.id, row.facts()
            old = before.pop(id, {})
            self._seen[id] = {**old, **facts}
            known = {"owner": "none", "pull request": "none", **old}
            new = [f"{name}: {fact}" for name, fact in facts.items() if known.get(name) != fact]
            if new:
                lines.append(f"Ticket {id} has a new {'; '.join(new)}.")
        return lines + [f"Ticket {id} is cleaned." for id in before]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--watch", action="store_true", help="notify the person of each change")
    output.add_interval(parser, 60)
    output.add_json(parser)


def _text(row: Row) -> str:
    ticket = row.ticket
    missing = "" if os.path.isdir(ticket.worktree) else " (the folder is gone)"
    used = f"  used: {work.as_text(row.usage)}\n" if row.usage else ""
    done = "".join(f"  {line}\n" for line in progress.lines(row.progress))
    return (
        f"{ticket.id}: {ticket.state}\n"
        f"  owner: {row.owner or 'none'}\n"
        f"  worktree: {ticket.worktree}{missing}\n{done}{used}"
        f"  pull request: {row.facts().get('pull request', f'unknown. {row.cause}')}"
    )


def _watch(repo: Repository, first: list[Row], options: argparse.Namespace) -> None:
    print(f"Watching every {options.interval} s. Ctrl-C ends it.", file=sys.stderr)
    watch = Watch(first)
    causes = {row.cause for row in first}
    while True:
        sys.stdout.flush()
        time.sleep(options.interval)
        listed = rows(repo)
        unknown = {row.cause for row in listed if "pull request" not in row.facts()}
        for cause in unknown - causes:
            print(f"The checks are unknown for now. {cause}", file=sys.stderr)
        causes = unknown
        for line in watch.changes(listed):
            sent = notify.send(line, harness_has_a_tool=False)
            cause = None if sent.via else "; ".join(sent.causes)
            if options.json:
                print(json.dumps({"change": line, "notified_by": sent.via, "cause": cause}))
            else:
                print(f"{line} No notification went out: {cause}." if cause else line)


def run(options: argparse.Namespace) -> int:
    repo = claims.repository_at(os.getcwd())
    listed = rows(repo)
    if listed:
        meter = work.Meter(repo.root)
        for row in listed:
            row.measure(meter)
    fields = {"tickets": [row.fields() for row in listed]}
    if options.watch and options.json:
        print(json.dumps(fields))
    else:
        none = "No tickets. `builder ticket start ID --base REF` claims one."
        output.report(options, fields, "\n".join(map(_text, listed)) or none)
    if options.watch:
        os.chdir(repo.id)  # a watch in a worktree would stop its clean
        _watch(repo, listed, options)
    return 0
