"""Tell the agent once when its turn changed code and has no fresh proof."""

from __future__ import annotations

from builder_core.harness.events import Event, Verdict
from builder_core.record import observed, stop_gate, turn_calls
from builder_core.soul import command
from builder_core.switch import state as switch


def answer(event: Event) -> Verdict:
    observed.settle(event)
    if turn_calls.could_write(event):
        from builder_core.why import later

        later.settle(event.cwd)
    if switch.is_off("stop-gate", event.cwd):
        return Verdict()
    return stop_gate.end(event, command.for_agent(event.harness, event.cwd))


def on_failure(event: Event, cause: str) -> Verdict:
    return Verdict(notice=f"builder could not check the proof. {cause}" if event.session else "")
