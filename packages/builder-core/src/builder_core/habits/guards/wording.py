"""What the agent and the person read when a call is held or refused."""

from __future__ import annotations

from builder_core.basics.masking import mask
from builder_core.basics.quoting import one_line
from builder_core.habits.guards.concern import Concern

_MAX_LINES = 8
_NO_OTHER_ROUTE = "Do not try another route."


def line(concern: Concern) -> str:
    send = concern.send
    if not concern.is_send:
        return one_line(mask(send.why[:2000]), 700)
    doubt = "" if send.exact else "; builder cannot be sure of the destination"
    reader = f", for {concern.reader}" if concern.reader else ""
    what = f"{send.kind} to {send.destination[:300]}{reader[:100]} ({send.why[:300]}{doubt})"
    return one_line(mask(what), 500)


def listing(lines: list[str]) -> str:
    more = [f"and {len(lines) - _MAX_LINES} more"] if len(lines) > _MAX_LINES else []
    return "\n".join(f"- {each}" for each in [*lines[:_MAX_LINES], *more])


def refused(lines: list[str]) -> str:
    return f"builder refused this call:\n{listing(lines)}"


def denied(lines: list[str]) -> str:
    return (
        f"builder refused this call, because the person has a rule against it:\n{listing(lines)}\n"
        f"{_NO_OTHER_ROUTE} Tell the person. Only they can change that, with `builder rules`."
    )


def held(lines: list[str], how: str) -> str:
    return (
        f"builder holds this call for the person's yes:\n{listing(lines)}\n{how} {_NO_OTHER_ROUTE}"
    )


def at_the_prompt(code: str | None) -> str:
    """The code is for a run that can show no prompt."""
    if code:
        return (
            "No prompt can show in this run. Stop and tell the person. They can run "
            f"`builder approve {code}` in their own terminal, and then you can run the call again."
        )
    return "They approve it at this prompt. Without that yes, stop and ask them."


def by_message(code: str, can_be_a_rule: bool) -> str:
    always = f" For a rule that allows it from now on: always {code}" if can_be_a_rule else ""
    return (
        "End your turn, and tell the person what would go where. "
        f"To approve it once, they type this as their whole message: yes {code}\n"
        f"Or they run `builder approve {code}` in their own terminal.{always}\n"
        "After their yes, run the same call again. Never give that yes yourself."
    )


def with_no_ledger(cause: str) -> str:
    return (
        f"builder cannot read rules or record a yes. {cause} Stop and tell the person. "
        "They can correct that, make the call themselves, or run `builder off`."
    )
