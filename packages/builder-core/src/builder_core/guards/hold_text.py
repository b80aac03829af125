"""What a hold or a refusal says. A hold has two readers: the person and the agent."""

from __future__ import annotations

import shlex
from typing import NamedTuple

from builder_core.guards import policy
from builder_core.guards.classifier.send import PUSHES, ROUTINE
from builder_core.guards.concern import DESTROY, Concern
from builder_core.ledger.rules import Rule
from builder_core.text import send_words
from builder_core.text.masking import mask, mask_start
from builder_core.text.quoting import one_line

_MAX_LINES = 8
_MAX_PREVIEWS = 3
_MAX_PREVIEW_LINES = 6
_NO_OTHER_ROUTE = "Do not try another route."
_PRESET = "builder rules preset everyday"


class Held(NamedTuple):
    concerns: list[Concern]
    code: str
    #: The harness has its own prompt, so no message is a yes.
    asks: bool
    #: A person is there to see that prompt.
    at_prompt: bool
    #: The kind, pattern and repository of each rule that `always` would add.
    allowing: list[tuple[str, str, str | None]]
    #: The person's rules that ask for this call.
    asking: list[Rule]


def _where(concern: Concern) -> str:
    reader = f", for {mask_start(concern.reader, 100)}" if concern.reader else ""
    return mask_start(concern.send.destination, 300) + reader


def line(concern: Concern) -> str:
    send = concern.send
    if not concern.is_send or send.kind == DESTROY:
        return one_line(mask_start(send.why, 2000), 700)
    where = _where(concern)
    if send.act and send.kind not in PUSHES:
        return one_line(f"{ROUTINE[send.act]} on {mask_start(send.place, 300) or where}", 500)
    doubt = "" if send.exact or send.act else "; builder cannot be sure of the destination"
    why = "" if send.act == "push-branch" else f" ({mask_start(send.why, 300)}{doubt})"
    return one_line(mask(f"{send_words.describe(send.kind, where)}{why}"), 500)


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
        f"builder holds this call for the person's yes:\n{listing(lines)}\n"
        f"No part of the call ran. {how} {_NO_OTHER_ROUTE}"
    )


def at_the_prompt(code: str | None) -> str:
    """The code is for a run that can show no prompt."""
    if code:
        return (
            "No prompt can show in this run. Stop and tell the person. They can run "
            f"`builder approve {code}` in their own terminal, and then you can run the call again."
        )
    return "They approve it at this prompt. Without that yes, stop and ask them."


def by_message(code: str, can_be_a_rule: bool, news: str = "what would go where") -> str:
    always = f" For a rule that allows it from now on: always {code}" if can_be_a_rule else ""
    return (
        f"End your turn, and tell the person {news}. "
        f"To approve it once, they type this as their whole message: yes {code}\n"
        f"Or they run `builder approve {code}` in their own terminal.{always}\n"
        "An answer to a question tool does not count. "
        "After their yes, run the same call again. Never give that yes yourself."
    )


def with_no_ledger(cause: str) -> str:
    return (
        f"builder cannot read rules or record a yes. {cause} Stop and tell the person. "
        "They can correct that, run it themselves, or run `builder off`."
    )


def for_agent(hold: Held, in_preset: bool) -> str:
    if hold.asks:
        how = at_the_prompt(None if hold.at_prompt else hold.code)
    elif any(each.send.kind == DESTROY for each in hold.concerns):
        how = by_message(hold.code, bool(hold.allowing), "what would be lost")
    else:
        how = by_message(hold.code, bool(hold.allowing))
    if in_preset:
        how += f" Tell them that `{_PRESET}`, in their own terminal, allows such routine work."
    return held([line(each) for each in hold.concerns], how)


def _preview(concern: Concern) -> str:
    text = concern.send.preview() if concern.send.preview else ""
    lines = [each for raw in mask_start(text, 4000).splitlines() if (each := one_line(raw, 100))]
    return "".join(f"\n    {each}" for each in lines[:_MAX_PREVIEW_LINES])


def _way_to_stop(hold: Held, in_preset: bool) -> str:
    if hold.asking:
        return one_line(mask(f"You asked for this question in {policy.describe(hold.asking[0])}"))
    if in_preset:
        return f"To allow routine work, run `{_PRESET}` in your terminal."
    if not hold.allowing:
        return "No rule can allow this call."
    if not hold.asks:
        return f"To allow it from now on, type: always {hold.code}"
    rules = dict.fromkeys(shlex.join(rule[:2]) for rule in hold.allowing)
    commands = " && ".join(f"builder rules add allow {rule}" for rule in rules)
    if len(commands) > 300 or not commands.isprintable():
        commands = f"builder approve {hold.code} --always"
    return f"To allow it from now on, run `{commands}` in your terminal."


def _opening(lines: list[str]) -> str:
    return f"builder holds this call until you say yes:\n{listing(lines)}"


def for_person(hold: Held, in_preset: bool) -> str:
    lines = [
        line(each) + (_preview(each) if index < _MAX_PREVIEWS else "")
        for index, each in enumerate(hold.concerns)
    ]
    once = [] if hold.asks else [f"To allow it once, type: yes {hold.code}"]
    return "\n".join([_opening(lines), *once, _way_to_stop(hold, in_preset)])


def for_person_with_no_ledger(lines: list[str], cause: str) -> str:
    return (
        f"{_opening(lines)}\nbuilder cannot read your rules or record a yes. {cause} "
        "You can correct that, run it yourself, or run `builder off`."
    )
