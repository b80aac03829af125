"""Each ticket's owner, state and pull request, and what has changed since the last look."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line
from builder_core.basics.repository import Repository
from builder_core.habits.tickets import claims, remote_claim, start_gh, start_owner
from builder_core.habits.tickets.claims import Ticket

_FIELDS = "number,url,state,statusCheckRollup,isCrossRepository"
_PASSED = ("SUCCESS", "NEUTRAL", "SKIPPED")
_PENDING = ("", "PENDING", "EXPECTED")
_NO_PULL_REQUEST = "the branch has no pull request"


def _checks(rollup: list[dict[str, Any]]) -> tuple[str, list[str]]:
    """A check run has a conclusion once it ends. A commit status has a state."""
    results = [(each, each.get("conclusion") or each.get("state") or "") for each in rollup]
    failed = [each for each, result in results if result not in (*_PASSED, *_PENDING)]
    if failed:
        return "failing", sorted(one_line(f.get("name") or f.get("context") or "") for f in failed)
    if any(result in _PENDING for _, result in results):
        return "pending", []
    return ("passing" if results else "none"), []


def _pull_request(ticket: Ticket) -> tuple[dict[str, Any] | None, str | None]:
    words = ("pr", "list", "--head", ticket.branch, "--state", "all", "--json", _FIELDS)
    try:
        rows = start_gh.ask(ticket.repo.id, *words)
        if rows == []:
            return None, _NO_PULL_REQUEST
        # The newest comes first. Another person's fork can have a branch of the same name.
        row = min(rows, key=lambda r: (bool(r.get("isCrossRepository")), r["state"] != "OPEN"))
        checks, failing = _checks(row.get("statusCheckRollup") or [])
        found = {"number": int(row["number"]), "url": one_line(row["url"]), "checks": checks}
        return {**found, "state": one_line(row["state"].lower()), "failing": failing}, None
    except BuilderError as error:
        return None, str(error)
    except (LookupError, TypeError, ValueError, AttributeError):
        return None, str(start_gh.unexpected())


class Row:
    def __init__(self, ticket: Ticket) -> None:
        self.ticket = ticket
        self.owner = next(iter(start_owner.of(ticket)), None)
        self.pull_request, self.cause = _pull_request(ticket)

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
