"""Note that a send ran, or that a check did. Tell a ticket's writer when to hand back."""

from __future__ import annotations

from builder_core.basics.events import Event, Verdict
from builder_core.habits.guards import in_flight
from builder_core.habits.record import direct
from builder_core.habits.tickets import briefing


def answer(event: Event) -> Verdict:
    in_flight.finish(event)
    direct.record(event)
    return Verdict(context=briefing.handback_call(event))


def on_failure(event: Event, cause: str) -> Verdict:
    return Verdict()
