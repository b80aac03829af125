"""Hold a call that needs a send rule or the person's yes. Let builder's own notes go."""

from __future__ import annotations

from builder_core.guards import concern
from builder_core.guards.concern import Concern
from builder_core.harness import registry
from builder_core.harness.events import Event, Tool, Verdict
from builder_core.record import turn_calls
from builder_core.switch import state as switch
from builder_core.system import hooklog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _decide(event: Event, concerns: list[Concern]) -> Verdict:
    from builder_core.guards import judgement

    return judgement.decide(event, concerns, registry.adapter(event.harness).ASKS)


def concerns(tool: Tool, cwd: str, session: tuple[str, str] | None = None) -> list[Concern]:
    """Read the call once, and ask each feature about it.

    With a session, its first write in a ticket's worktree makes it that ticket's writer.
    """
    from builder_core.guards import inspection, reading

    call = reading.Reading(tool, cwd)
    found = inspection.concerns(call, session[0] if session else "")
    with inspection.Step(found, call):
        if writes := call.writes():
            from builder_core.tickets import writer

            if why := writer.first_refusal(writes, cwd, session):
                found.insert(0, concern.of_kind(concern.REFUSED, why, "", cwd))
    if session and call.faults:
        hooklog.add_failure(session[0], "pre-tool", call.faults[0])
    return found


def _unguarded(event: Event) -> Verdict:
    text = event.tool.command
    if event.tool.kind != "shell" or not ("builder " in text or "builder' " in text):
        return Verdict()
    from builder_core.hooks import own_notes

    return Verdict(allow=own_notes.is_all(event))


def _note(note: Callable[[Event], None], event: Event) -> str:
    """A note serves the stop gate, so its fault changes no verdict. Return the cause."""
    try:
        note(event)
    except Exception as error:
        return hooklog.cause(error)
    return ""


def answer(event: Event) -> Verdict:
    fault, found = _note(turn_calls.note, event), []
    if event.tool.kind != "other":
        from builder_core.record import observed

        if not switch.is_off("guard", event.cwd):
            session = (event.harness, event.session) if event.session else None
            found = concerns(event.tool, event.cwd, session)
        if not any(each.send.kind == concern.UNREAD for each in found):
            fault = _note(observed.note_start, event) or fault
    if fault:
        hooklog.add_failure(event.harness, event.kind, fault)
    return _decide(event, found) if found else _unguarded(event)


def on_failure(event: Event, cause: str) -> Verdict:
    """builder cannot tell whether the call sends, so it holds the call as it would a send."""
    why = concern.not_checked(cause)
    action = repr((event.tool.name, event.tool.command, event.tool.arguments))
    try:
        return _decide(event, [concern.of_kind(concern.UNREAD, why, action, event.cwd)])
    except ModuleNotFoundError:
        raise
    except Exception:
        return Verdict(
            hold=f"This call is held: {why}. Stop and tell them. Do not try another route.",
            question=f"This call is held: {why}.",
        )
