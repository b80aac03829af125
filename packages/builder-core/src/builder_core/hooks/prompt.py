"""Hear the person's yes, and note and save the tree at the start of a turn."""

from __future__ import annotations

from builder_core.errors import BuilderError
from builder_core.guards import near_yes, yes_words
from builder_core.harness import registry
from builder_core.harness.events import Event, Verdict
from builder_core.hooks import reasons
from builder_core.record import observed, stop_gate
from builder_core.switch import state as switch
from builder_core.system import hooklog


def _yes(event: Event) -> tuple[str, str] | None:
    is_typed = event.session and not event.subagent and not event.is_answer
    return yes_words.parse(event.prompt) if is_typed else None


def _begin(event: Event) -> None:
    tree = stop_gate.begin(event)
    if switch.is_off("undo", event.cwd):
        return
    from builder_core.undo import turn

    try:
        turn.begin(event, tree)
    except Exception as error:  # the turn goes on, and each destructive call has its own save
        hooklog.add_failure(event.harness, event.kind, hooklog.cause(error))


def answer(event: Event) -> Verdict:
    verdict = _hear(event)
    try:
        if stop_gate.is_new_turn(event):
            _begin(event)
        observed.settle(event)
    except (BuilderError, OSError) as error:  # the stop gate is then silent, and the yes stands
        hooklog.add_failure(event.harness, event.kind, str(error))
    reasons.before_turn(event)
    return verdict


def _hear(event: Event) -> Verdict:
    yes = _yes(event)
    if yes is None:
        return near_yes.answer(event)
    from builder_core.guards import approval

    if registry.adapter(event.harness).ASKS:
        # There, the agent can schedule a message that looks typed.
        said = "A message approves nothing here. The person approves at the prompt for the call."
        return Verdict(context=f"builder: {said}")
    try:
        said = approval.grant(
            yes[1], always=yes[0] == "always", speaker=(event.harness, event.session)
        )
    except approval.NoSuchHoldError as error:
        return Verdict(context=f"builder: {error}", notice=f"builder: {error}")
    return Verdict(
        context=f"builder: {said} Run the same call again now.", notice=f"builder: {said}"
    )


def on_failure(event: Event, cause: str) -> Verdict:
    said = f"builder could not record that yes. {cause}" if _yes(event) else ""
    return Verdict(context=said, notice=said)
