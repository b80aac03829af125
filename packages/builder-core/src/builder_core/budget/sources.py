"""Gather the figures from every source. Session start calls this, so it imports nothing slow."""

from __future__ import annotations

import os
import time

from builder_core.budget import figure, status_line
from builder_core.budget.figure import LOG, MATCHBLOX, PERSON, STATUS_LINE, Figure, newest
from builder_core.errors import BuilderError
from builder_core.harness import limits, registry
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader
from builder_core.text import payload
from builder_core.text.quoting import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


_KIND = "usage"
_MOST_RECORDS = 200


def record(harness: str | None, account: str, window: limits.Window) -> Record:
    data = {
        "harness": harness,
        "minutes": window.minutes,
        "used": window.used,
        "resets": window.resets,
    }
    return Record(_KIND, account, data)


def given(cwd: str, now: float) -> list[Figure]:
    """What the person read in their harness. Nothing renews it, so it ends with its window."""
    with Reader(cwd) as reader:
        records = reader.find(_KIND, limit=_MOST_RECORDS)
    found = []
    for each in reversed(records):
        data, harness = each.data, payload.text(each.data, "harness") or None
        window = limits.window(data.get("minutes"), data.get("used"), data.get("resets"), each.at)
        if window:
            found.append(Figure(harness, each.topic, PERSON, window))
    return [figure for figure in newest(found) if not figure.window.has_reset(now)]


class Gap:
    """A source that gave nothing."""

    def __init__(self, source: str, cause: str, fix: str | None = None) -> None:
        self.source = source
        self.cause = cause
        self.fix = fix


def _matchblox_row(row: dict[str, Any]) -> list[Figure]:
    from builder_core.text import times

    provider, label = (one_line(payload.text(row, key), 80) for key in ("provider", "account"))
    named = (provider, payload.text(row, "source").partition("-")[0])
    harness = next((name for name in named if name in registry.names()), provider or None)
    folder = payload.text(row, "dir")
    is_path = folder.startswith(("/", "~")) and folder.isprintable()
    account = os.path.realpath(os.path.expanduser(folder)) if is_path else label or "default"
    at, is_stale = times.from_rfc3339(payload.text(row, "at")), row.get("state") == "stale"
    listed = row.get("windows") if is_stale or row.get("state") == "measured" else None
    found = []
    for each in listed if isinstance(listed, list) else []:
        fields = each if isinstance(each, dict) else {}
        resets = times.from_rfc3339(payload.text(fields, "resets_at"))
        window = limits.window(fields.get("window_minutes"), fields.get("used_pct"), resets, at)
        if window:
            found.append(
                Figure(harness, account, MATCHBLOX, window, label=label, is_stale=is_stale)
            )
    return found


class Survey:
    """The newest figure for each account and window, and why the other sources gave none."""

    def __init__(self, matchblox_rows: list[dict[str, Any]], cwd: str, *, quick: bool) -> None:
        self.figures: list[Figure] = []
        self.gaps: list[Gap] = []
        for row in matchblox_rows:
            self._add_matchblox(row)
        self._add(STATUS_LINE, status_line.kept)
        self._add(PERSON, given, cwd, time.time())
        for harness, provider in figure.providers().items():
            self._add(harness, _logged, harness, provider, quick)
            known = {*(f.harness for f in self.figures), *(gap.source for gap in self.gaps)}
            if harness not in known:
                title = registry.adapter(harness).TITLE
                self.gaps.append(Gap(harness, f"{title} has reported no limits.", provider.FIX))
        self.figures = figure.newest(self.figures)

    def _add_matchblox(self, row: dict[str, Any]) -> None:
        found = _matchblox_row(row)
        self.figures += found
        if not found:
            name = one_line(f"{payload.text(row, 'provider')} {payload.text(row, 'account')}", 80)
            cause = f"matchblox has no figure for {name or 'one account'}."
            self.gaps.append(Gap(MATCHBLOX, cause, one_line(payload.text(row, "fix")) or None))

    def _add(self, source: str, read: Callable[..., list[Figure]], *arguments: object) -> None:
        try:
            self.figures += read(*arguments)
        except BuilderError as error:
            self.gaps.append(Gap(source, error.cause, error.fix))
        except OSError as error:
            cause = one_line(f"{error.filename} cannot be read: {error.strerror}.")
            self.gaps.append(Gap(source, cause, "Check its permissions."))


def _logged(harness: str, provider: limits.Limits, quick: bool) -> list[Figure]:
    account = figure.account_of(harness)
    return [Figure(harness, account, LOG, window) for window in provider.from_logs(quick=quick)]
