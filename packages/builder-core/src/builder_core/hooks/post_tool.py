"""Note that a send or a check ran. Tell of a loss, a file's decisions, and a ticket's handback."""

from __future__ import annotations

from builder_core.guards import in_flight
from builder_core.harness.events import Event, Verdict
from builder_core.hooks import reasons
from builder_core.record import observed
from builder_core.tickets import briefing
from builder_core.undo import call


def answer(event: Event) -> Verdict:
    if event.tool.asks == "dialog":
        from builder_core.guards import near_yes

        return near_yes.answer(event)
    in_flight.finish(event)
    observed.record(event)
    observed.settle(event)
    said, notice = call.news(event)
    parts = (said, reasons.after_call(event), briefing.handback_call(event))
    return Verdict(context="\n\n".join(filter(None, parts)), notice=notice)


def on_failure(event: Event, cause: str) -> Verdict:
    return Verdict()
