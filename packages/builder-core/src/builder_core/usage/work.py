"""What one piece of work used, for `builder report` and `builder ticket list`."""

from __future__ import annotations

import argparse
import math
import os
import sys
from typing import Any

from builder_core.errors import BuilderError
from builder_core.record import commands
from builder_core.record.line import Line
from builder_core.record.work import Work
from builder_core.sessions import catalog
from builder_core.sessions.catalog import Session
from builder_core.text import times
from builder_core.usage import totals
from builder_core.usage.prices import Prices


class Meter:
    """The sessions of one repository. A fault in the price file leaves them unpriced."""

    def __init__(self, folder: str) -> None:
        self._sessions: list[Session] = []
        self._prices: Prices | None = None
        try:
            self._sessions = catalog.scan(repository=folder, usage=True).sessions
            self._prices = Prices() if self._sessions else None
        except BuilderError as error:
            print(error, file=sys.stderr)

    def used(
        self, branches: set[str], since: float, owner: tuple[str, str] | None = None
    ) -> dict[str, Any] | None:
        """By the sessions that were last on one of the branches. No branch means every session."""
        total, first = totals.Total(), math.inf
        for session in self._sessions:
            is_owner = (session.harness, session.id) == owner
            if is_owner or not branches or session.summary.branch in branches:
                for usage in totals.spent(session, since):
                    total.add(session, usage, self._prices.cost(usage) if self._prices else None)
                    first = min(first, usage.at)
        return {**total.fields(), "since": times.local_date(first)} if any(total.tokens) else None


def as_text(used: dict[str, Any]) -> str:
    count, unpriced = used["sessions"], sum(used["unpriced"].values())
    tokens = totals.short(sum(used["tokens"].values()))
    text = f"{tokens} tokens in {count} session{'s' * (count != 1)} since {used['since']}"
    if used["cost"] is None:
        return f"{text}, unpriced"
    rest = f", and {totals.short(unpriced)} of the tokens are unpriced" if unpriced else ""
    return f"{text}, {totals.dollars(used['cost'])} at list prices{rest}"


def configure_report(parser: argparse.ArgumentParser) -> None:
    commands.configure_report(parser)


def run_report(options: argparse.Namespace) -> int:
    line = Line(os.getcwd())
    since = Work(line, or_finished=True, limit=1).born
    names = {name for name, _, _ in line.spans()}
    used = Meter(line.cwd).used(names if line.found else set(), since)
    return commands.run_report(options, used, as_text(used) if used else "")
