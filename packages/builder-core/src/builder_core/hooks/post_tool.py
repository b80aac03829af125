"""Note that a send ran."""

from __future__ import annotations

from builder_core.basics.events import Event, Verdict
from builder_core.habits.guards import in_flight


def answer(event: Event) -> Verdict:
    in_flight.finish(event)
    return Verdict()


def on_failure(event: Event, cause: str) -> Verdict:
    return Verdict()
