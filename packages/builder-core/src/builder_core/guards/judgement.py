"""Decide a call that has concerns, from the rules and the yeses. Log it, and say why."""

from __future__ import annotations

import hashlib
import sqlite3
import time

from builder_core.guards import concern, in_flight, policy
from builder_core.guards.concern import Concern
from builder_core.harness.events import Event, Tool, Verdict
from builder_core.ledger import holds, rules, sends, store
from builder_core.ledger.rules import Rule
from builder_core.system import repository
from builder_core.text import payload
from builder_core.text.masking import mask, mask_command
from builder_core.text.quoting import one_line

_MAX_LINES = 8
_MAX_COMMAND = 2000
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


class Judgement:
    """What the rules say about each concern of one call."""

    def __init__(self, concerns: list[Concern], known: list[Rule], cwd: str) -> None:
        self.rules = {c: policy.deciding_rule(known, c, cwd) for c in concerns}
        self.refused = [c for c in concerns if c.send.kind == concern.REFUSED]
        self.denied = {c: r for c, r in self.rules.items() if r and r.effect == "deny"}
        self.uncovered = [c for c, r in self.rules.items() if r is None or r.effect == "ask"]

    @property
    def verdict(self) -> str:
        if self.denied or self.refused:
            return "deny"
        return "hold" if self.uncovered else "allow" if self.rules else "pass"


def _action(concerns: list[Concern]) -> str:
    parts = [
        [c.send.kind, c.send.destination, c.action, policy.repository_of(c.folder)]
        for c in concerns
    ]
    return hashlib.sha256(payload.dumps(parts).encode()).hexdigest()


def _shown(tool: Tool) -> str:
    text = tool.command or f"{tool.server} {tool.name} {payload.dumps(tool.arguments)}"
    if tool.kind == "edit":
        text = f"{tool.name} {' '.join(tool.paths)}"
    return _storable(mask_command(text[: _MAX_COMMAND * 2]).strip()[:_MAX_COMMAND])


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _log(
    db: sqlite3.Connection, event: Event, judged: Judgement, state: str, code: str | None = None
) -> None:
    now, call, shown = time.time(), event.call_key(), _shown(event.tool)
    entries = []
    for each, rule in judged.rules.items():
        yes = f"yes {code}" if state == "allowed" else None
        by = f"rule {rule.id}" if rule and each not in judged.uncovered else yes
        found = repository.find(each.folder or event.cwd)
        place = (found.id if found else None, found.branch() if found else None)
        where = _storable(mask(each.send.destination[:_MAX_COMMAND]))
        about = (event.harness, event.session, call, *place, each.send.kind, where, shown)
        entries.append(sends.Entry(now, *about, state, by, code))
    sends.add(db, entries)


def _hold(db: sqlite3.Connection, event: Event, judged: Judgement, asks: bool) -> Verdict:
    action = _action(judged.uncovered)
    spent = holds.use_yes(db, event.harness, event.session, action)
    if spent:
        _log(db, event, judged, "allowed", spent)
        return Verdict()
    lines = [line(each) for each in judged.uncovered]
    narrow = [policy.narrow_rule(each) for each in judged.uncovered]
    # A destination that masking would change holds a secret, so it cannot be a stored rule.
    can_be_rules = all(rule and _storable(mask(rule[1])) == rule[1] for rule in narrow)
    code = None
    if not (asks and event.attended):
        about = {"summary": lines[:20], "rules": narrow if can_be_rules else None}
        code = holds.code_for(db, event.harness, event.session, action, about)
    _log(db, event, judged, "held", code)
    how = by_message(code, can_be_rules) if code and not asks else at_the_prompt(code)
    return Verdict(hold=held(lines, how))


def _decide(db: sqlite3.Connection, event: Event, concerns: list[Concern], asks: bool) -> Verdict:
    if event.tool.id and event.repeats and sends.just_allowed(db, event.call_key()):
        return Verdict()
    judged = Judgement(concerns, rules.active(db), event.cwd)
    if judged.denied:
        _log(db, event, judged, "denied")
        lines = [f"{line(c)}, by {policy.describe(r)}" for c, r in judged.denied.items()]
        return Verdict(deny=denied(lines))
    if judged.uncovered:
        return _hold(db, event, judged, asks)
    _log(db, event, judged, "allowed")
    return Verdict()


def decide(event: Event, concerns: list[Concern], asks: bool) -> Verdict:
    """`asks` is true where the harness shows its own prompt for a held call."""
    barred = Judgement(concerns, [], event.cwd).refused
    if barred:
        return Verdict(deny=refused([line(each) for each in barred]))
    with store.writing() as db:
        verdict = _decide(db, event, concerns, asks)
    if not verdict.deny and (asks or not verdict.hold):
        in_flight.mark(event)
    return verdict


def without_ledger(concerns: list[Concern], cause: str) -> Verdict:
    lines = [line(each) for each in concerns]
    return Verdict(hold=held(lines, with_no_ledger(cause)))
