"""Note that a send ran, or that a check did."""

from __future__ import annotations

from builder_core.basics.events import Event, Verdict
from builder_core.habits.guards import in_flight
from builder_core.habits.record import direct


def answer(event: Event) -> Verdict:
    in_flight.finish(event)
    direct.record(event)
    return Verdict()


def on_failure(event: Event, cause: str) -> Verdict:
    return Verdict()
