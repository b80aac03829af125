"""Tell the agent once when its turn changed code and has no fresh proof."""

from __future__ import annotations

from builder_core.basics.events import Event, Verdict
from builder_core.habits.record import turn
from builder_core.habits.soul import command


def answer(event: Event) -> Verdict:
    return turn.end(event, command.for_agent(event.harness))


def on_failure(event: Event, cause: str) -> Verdict:
    return Verdict(notice=f"builder could not check the proof. {cause}" if event.session else "")
