"""Give the start text to a new, cleared or compacted agent session."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from builder_core.errors import BuilderError
from builder_core.guards import preset
from builder_core.harness.events import Event, Verdict
from builder_core.hooks import unknown
from builder_core.ledger import pruning, rules, store
from builder_core.presence import sessions as presence
from builder_core.record import work
from builder_core.record.line import Line
from builder_core.setup import agenda
from builder_core.setup.signals import Place
from builder_core.soul import command, text
from builder_core.switch import state as switch
from builder_core.system import hooklog, repository
from builder_core.text.quoting import one_line
from builder_core.tickets import briefing

_SOON_SECONDS = 6 * 3600


def _setup_step(event: Event, harness: str | None) -> str:
    if event.source != "new" or not event.attended or event.subagent or os.environ.get("CI"):
        return ""
    if switch.is_off("setup", event.cwd):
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
    if not last or not last.is_unfinished or last.updated < time.time() - _SOON_SECONDS:
        return ""
    cause = f", on {last.stall}" if last.stall else ""
    return (
        f"A {one_line(last.harness, 20)} session stopped here in the middle of a turn{cause}. "
        f"If the person wants that work continued, run `builder handoff {one_line(last.id, 80)}`."
    )


def _soul(event: Event) -> str:
    return "" if switch.is_off("soul", event.cwd or ".") else text.soul()


def _command(event: Event) -> str:
    command.extend_path(event.harness)
    return command.instruction(event.harness, event.cwd)


def _failed(cause: str) -> str:
    return f"builder could not start in full. {cause} `builder doctor` has more."


def answer(event: Event) -> Verdict:
    try:
        preset.note_remotes(rules.read(), repository.repository_of(event.cwd))
    except (BuilderError, OSError):
        pass  # the session's first send tries again
    if event.source == "resume":
        _command(event)
        return Verdict()
    known = None if event.harness == unknown.NAME else event.harness
    makers: dict[str, Callable[[], str]] = {
        "how to call builder": lambda: _command(event),
        "the tools of this harness": lambda: text.mapping(known) if known else "",
        "your ticket (see `builder ticket list`)": lambda: briefing.for_start_text(event),
        "the record of this work (see `builder report`)": lambda: work.recall(event.cwd),
        "a note on the last session": lambda: _unfinished(event),
        "a setup step (see `builder next`)": lambda: _setup_step(event, known),
    }
    parts, causes = {}, []
    for name, make in makers.items():
        try:
            parts[name] = make()
        except ModuleNotFoundError:  # the plugin's files are gone, and the launcher says so
            raise
        except Exception as error:
            causes.append(hooklog.cause(error))
    for cause in dict.fromkeys(causes):
        hooklog.add_failure(event.harness, event.kind, cause)
    try:
        pruning.step_if_due()
    except store.UnavailableError:
        pass  # the next start tries again
    line = _failed(causes[0]) if causes else ""
    given = text.compose(_soul(event), {**parts, "a failure (see `builder doctor`)": line})
    return Verdict(context=given, notice=line)


def on_failure(event: Event, cause: str) -> Verdict:
    line = _failed(cause)
    given = "" if event.source == "resume" else f"{_soul(event)}\n\n{line}".lstrip()
    return Verdict(context=given, notice=line)
