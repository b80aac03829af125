"""Decide a call that has concerns, from the rules and the yeses, and log the result."""

from __future__ import annotations

import hashlib
import sqlite3
import time

from builder_core.basics import payload, repository
from builder_core.basics.events import Event, Tool, Verdict
from builder_core.basics.masking import mask, mask_command
from builder_core.habits.guards import concern, in_flight, policy, wording
from builder_core.habits.guards.concern import Concern
from builder_core.ledger import holds, rules, sends, store
from builder_core.ledger.rules import Rule

_MAX_COMMAND = 2000


class Judgement:
    """What the rules say about each concern of one call."""

    def __init__(self, concerns: list[Concern], known: list[Rule], cwd: str) -> None:
        self.rules = {c: policy.deciding_rule(known, c, cwd) for c in concerns}
        self.refused = [c for c in concerns if c.send.kind == concern.REFUSED]
        self.denied = {c: r for c, r in self.rules.items() if r and r.effect == "deny"}
        self.uncovered = [c for c, rule in self.rules.items() if rule is None]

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
        by = f"rule {rule.id}" if rule else f"yes {code}" if state == "allowed" else None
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
    lines = [wording.line(each) for each in judged.uncovered]
    narrow = [policy.narrow_rule(each) for each in judged.uncovered]
    # A destination that masking would change holds a secret, so it cannot be a stored rule.
    can_be_rules = all(rule and _storable(mask(rule[1])) == rule[1] for rule in narrow)
    code = None
    if not (asks and event.attended):
        about = {"summary": lines[:20], "rules": narrow if can_be_rules else None}
        code = holds.code_for(db, event.harness, event.session, action, about)
    _log(db, event, judged, "held", code)
    how = (
        wording.by_message(code, can_be_rules) if code and not asks else wording.at_the_prompt(code)
    )
    return Verdict(hold=wording.held(lines, how))


def _decide(db: sqlite3.Connection, event: Event, concerns: list[Concern], asks: bool) -> Verdict:
    if event.tool.id and event.repeats and sends.just_allowed(db, event.call_key()):
        return Verdict()
    judged = Judgement(concerns, rules.active(db), event.cwd)
    if judged.denied:
        _log(db, event, judged, "denied")
        lines = [f"{wording.line(c)}, by {policy.describe(r)}" for c, r in judged.denied.items()]
        return Verdict(deny=wording.denied(lines))
    if judged.uncovered:
        return _hold(db, event, judged, asks)
    _log(db, event, judged, "allowed")
    return Verdict()


def decide(event: Event, concerns: list[Concern], asks: bool) -> Verdict:
    """`asks` is true where the harness shows its own prompt for a held call."""
    refused = Judgement(concerns, [], event.cwd).refused
    if refused:
        return Verdict(deny=wording.refused([wording.line(each) for each in refused]))
    with store.writing() as db:
        verdict = _decide(db, event, concerns, asks)
    if not verdict.deny and (asks or not verdict.hold):
        in_flight.mark(event)
    return verdict


def without_ledger(concerns: list[Concern], cause: str) -> Verdict:
    lines = [wording.line(each) for each in concerns]
    return Verdict(hold=wording.held(lines, wording.with_no_ledger(cause)))
