"""Give the start text to a new, cleared or compacted agent session."""

from __future__ import annotations

import os

from builder_core.basics.events import Event, Verdict
from builder_core.habits.record import memory
from builder_core.habits.setup import agenda
from builder_core.habits.setup.signals import Place
from builder_core.habits.soul import command, text
from builder_core.hooks import unknown
from builder_core.ledger import store


def _setup_step(event: Event, harness: str | None) -> str:
    if event.source != "new" or not event.attended or event.subagent or os.environ.get("CI"):
        return ""
    try:
        step = agenda.Agenda(Place(harness, event.cwd)).offer()
    except store.ReadOnlyError:  # an offer that cannot be counted would come back each time
        return ""
    return agenda.for_start_text(step) if step else ""


def answer(event: Event) -> Verdict:
    call = command.instruction(event.harness)
    if event.source == "resume":
        return Verdict()
    known = None if event.harness == unknown.NAME else event.harness
    parts = {
        "how to call builder": call,
        "the tools of this harness": text.mapping(known) if known else "",
        "the record of this work (see `builder report`)": memory.recall(event.cwd),
        "a setup step (see `builder next`)": _setup_step(event, known),
    }
    return Verdict(context=text.compose(text.soul(), parts))


def on_failure(event: Event, cause: str) -> Verdict:
    line = f"builder could not start in full. {cause} `builder doctor` has more."
    given = "" if event.source == "resume" else f"{text.soul()}\n\n{line}"
    return Verdict(context=given, notice=line)
