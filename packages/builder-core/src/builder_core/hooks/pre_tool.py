"""Save what a call destroys. Hold one that needs a rule or a yes. Let builder's own notes go."""

from __future__ import annotations

from builder_core.guards import concern
from builder_core.guards.concern import Concern
from builder_core.harness import registry
from builder_core.harness.events import Event, Verdict
from builder_core.record import turn_calls
from builder_core.switch import state as switch
from builder_core.system import hooklog, repository
from builder_core.undo import suspect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from builder_core.guards.reading import Reading
    from builder_core.undo.losses import Losses


def _decide(event: Event, concerns: list[Concern]) -> Verdict:
    from builder_core.guards import judgement

    return judgement.decide(event, concerns, registry.adapter(event.harness).ASKS)


def concerns(call: Reading, cwd: str, session: tuple[str, str] | None = None) -> list[Concern]:
    """With a session, its first write in a ticket's worktree makes it that ticket's writer."""
    from builder_core.guards import inspection

    found = inspection.concerns(call, session[0] if session else "")
    with inspection.Step(found, call):
        if writes := call.writes():
            from builder_core.tickets import writer

            if why := writer.first_refusal(writes, cwd, session):
                found.insert(0, concern.of_kind(concern.REFUSED, why, "", cwd))
    return found


def losses_of(call: Reading, cwd: str) -> Losses | None:
    """None for a call that destroys nothing."""
    if not suspect.might_lose(call.script):
        return None
    # The prose in a commit message or a here-document often has such a word, or a ">".
    bare = (
        word
        for each in call.commands
        for word in (each.program, *each.words[1:], *(f">{name}" for name in each.writes))
        if " " not in word or word.startswith((">", "$"))
    )
    if not suspect.might_lose(" ".join(bare)):
        return None
    from builder_core.undo import losses

    return losses.of(call.commands, cwd) or None


def loss_concerns(call: Reading, reasons: list[str]) -> list[Concern]:
    root = repository.project_root(call.cwd)
    return [concern.of_loss(why, call.script, root) for why in reasons]


def _inspect(event: Event) -> list[Concern]:
    """Read the call once, and ask each feature about it. With the guard off, it only saves."""
    guards, saves = (not switch.is_off(part, event.cwd) for part in ("guard", "undo"))
    if not guards and not saves:
        return []
    from builder_core.guards import inspection, reading

    call = reading.Reading(event.tool, event.cwd)
    session = (event.harness, event.session) if event.session else None
    found = concerns(call, event.cwd, session) if guards else []
    with inspection.Step(found, call):
        if saves and (losses := losses_of(call, event.cwd)):
            from builder_core.undo.call import protect

            found += loss_concerns(call, protect(event, call.script, losses))
    if call.faults:
        hooklog.add_failure(event.harness, event.kind, call.faults[0])
    return found if guards else []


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

        found = _inspect(event)
        if not any(each.send.kind == concern.UNREAD for each in found):
            fault = _note(observed.note_start, event) or fault
        if "undo" in event.tool.command and "builder" in event.tool.command:
            from builder_core.hooks import before_undo

            fault = _note(before_undo.save, event) or fault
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
