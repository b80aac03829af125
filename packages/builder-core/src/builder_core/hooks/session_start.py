"""Give the start text to a new, cleared or compacted agent session."""

from __future__ import annotations

from builder_core.basics.events import Event, Verdict
from builder_core.habits.soul import command, text
from builder_core.hooks import unknown


def answer(event: Event, harness: str) -> Verdict:
    call = command.instruction(harness)
    if event.resumed:
        return Verdict()
    parts = {
        "how to call builder": call,
        "the tools of this harness": "" if harness == unknown.NAME else text.mapping(harness),
    }
    return Verdict(context=text.compose(text.soul(), parts))


def on_failure(event: Event, cause: str) -> Verdict:
    line = f"builder could not start in full: {cause} `builder doctor` gives the fix."
    return Verdict(context="" if event.resumed else f"{text.soul()}\n\n{line}", notice=line)
