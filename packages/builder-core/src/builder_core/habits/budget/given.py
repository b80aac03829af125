"""Figures that the person reads from their harness, and gives to builder."""

from __future__ import annotations

from builder_core.basics import limits, payload
from builder_core.habits.budget.figure import PERSON, Figure, newest
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader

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


def figures(cwd: str, now: float) -> list[Figure]:
    """Nothing renews such a figure, so it ends with its window."""
    with Reader(cwd) as reader:
        records = reader.find(_KIND, limit=_MOST_RECORDS)
    found = []
    for each in reversed(records):
        data, harness = each.data, payload.text(each.data, "harness") or None
        window = limits.window(data.get("minutes"), data.get("used"), data.get("resets"), each.at)
        if window:
            found.append(Figure(harness, each.topic, PERSON, window))
    return [figure for figure in newest(found) if not figure.window.has_reset(now)]
