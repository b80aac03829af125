"""Give the start text to a new, cleared or compacted agent session."""

from __future__ import annotations

import contextlib
import os
import time

from builder_core.errors import BuilderError
from builder_core.guards import policy, preset
from builder_core.harness.events import Event, Verdict
from builder_core.hooks import unknown
from builder_core.ledger import rules, store
from builder_core.presence import sessions as presence
from builder_core.record import work
from builder_core.record.line import Line
from builder_core.setup import agenda
from builder_core.setup.signals import Place
from builder_core.soul import command, text
from builder_core.text.quoting import one_line
from builder_core.tickets import briefing

_SOON_SECONDS = 6 * 3600


def _setup_step(event: Event, harness: str | None) -> str:
    if event.source != "new" or not event.attended or event.subagent or os.environ.get("CI"):
        return ""
    try:
        step = agenda.Agenda(Place(harness, event.cwd)).offer()
    except store.ReadOnlyError:  # an offer that cannot be counted would come back each time
        return ""
    return agenda.for_start_text(step) if step else ""


def _unfinished(event: Event) -> str:
    if event.source != "new":
        return ""
    line = Line(event.cwd)
    root = line.found.root if line.found else line.repository
    others = (
        s for s in presence.known(line.repository) if s.root == root and s.id != event.session
    )
    last = next(others, None)
    # A session that ran out of credit can still be open. Its turn has ended with no answer.
    is_cut = last and (last.is_unfinished or (last.is_mid_turn and last.state == "idle"))
    if not last or not is_cut or last.updated < time.time() - _SOON_SECONDS:
        return ""
    return (
        f"A {one_line(last.harness, 20)} session stopped here in the middle of a turn. "
        f"If the person wants that work continued, run `builder handoff {one_line(last.id, 80)}`."
    )


def answer(event: Event) -> Verdict:
    with contextlib.suppress(BuilderError, OSError):  # the session's first send tries again
        preset.note_remotes(rules.read(), policy.repository_of(event.cwd))
    call = command.instruction(event.harness)
    if event.source == "resume":
        return Verdict()
    known = None if event.harness == unknown.NAME else event.harness
    parts = {
        "how to call builder": call,
        "the tools of this harness": text.mapping(known) if known else "",
        "your ticket (see `builder ticket list`)": briefing.for_start_text(event),
        "the record of this work (see `builder report`)": work.recall(event.cwd),
        "a note on the last session": _unfinished(event),
        "a setup step (see `builder next`)": _setup_step(event, known),
    }
    return Verdict(context=text.compose(text.soul(), parts))


def on_failure(event: Event, cause: str) -> Verdict:
    line = f"builder could not start in full. {cause} `builder doctor` has more."
    given = "" if event.source == "resume" else f"{text.soul()}\n\n{line}"
    return Verdict(context=given, notice=line)
