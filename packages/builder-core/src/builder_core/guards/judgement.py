"""Decide a call that has concerns, from the rules and the yeses. Log it."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import sqlite3
import time

from builder_core.errors import BuilderError
from builder_core.guards import away, concern, hold_text, in_flight, near_yes, policy, preset
from builder_core.guards.concern import Concern
from builder_core.guards.hold_text import Held
from builder_core.guards.hold_text import line as line
from builder_core.harness.events import Event, Tool, Verdict
from builder_core.ledger import holds, rules, sends, store
from builder_core.ledger.rules import Rule
from builder_core.system import deadline, hooklog, repository
from builder_core.system.repository import repository_of
from builder_core.text import payload
from builder_core.text.masking import mask, mask_command_start, mask_start

_MAX_COMMAND = 2000
#: To wait for the ledger costs less than a question that a rule or a yes has answered.
_WAIT_SECONDS = 10


def _deciding_rule(known: list[Rule], each: Concern, cwd: str) -> Rule | None:
    """A preset reads git and files. If that fails, it covers nothing, and other rules stand."""
    try:
        return policy.deciding_rule(known, each, cwd)
    except (BuilderError, OSError, ValueError):
        return None


class Judgement:
    """What the rules say about each concern of one call."""

    def __init__(self, concerns: list[Concern], known: list[Rule], cwd: str) -> None:
        self.rules = {c: _deciding_rule(known, c, cwd) for c in concerns}
        self.refused = [c for c in concerns if c.send.kind == concern.REFUSED]
        self.denied = {c: r for c, r in self.rules.items() if r and r.effect == "deny"}
        self.uncovered = [c for c, r in self.rules.items() if r is None or r.effect == "ask"]

    @property
    def verdict(self) -> str:
        if self.denied or self.refused:
            return "deny"
        return "hold" if self.uncovered else "allow" if self.rules else "pass"


def _action(concerns: list[Concern]) -> str:
    # A yes takes a secret's concern away, and must still fit the rest of the call.
    concerns = [each for each in concerns if not each.findings] or concerns
    parts = [[c.send.kind, c.send.destination, c.action, repository_of(c.folder)] for c in concerns]
    return hashlib.sha256(payload.dumps(parts).encode()).hexdigest()


@functools.lru_cache(maxsize=1)
def _shown(tool: Tool) -> str:
    text = tool.command or f"{tool.server} {tool.name} {payload.dumps(tool.arguments)}"
    if tool.kind == "edit":
        text = f"{tool.name} {' '.join(tool.paths)}"
    return _storable(mask_command_start(text, _MAX_COMMAND).strip())


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _entries(
    event: Event, judged: Judgement, state: str, code: str | None = None
) -> list[sends.Entry]:
    now, call, shown = time.time(), event.call_key(), _shown(event.tool)
    entries = []
    for each, rule in judged.rules.items():
        yes = f"yes {code}" if state == "allowed" else None
        by = f"rule {rule.id}" if rule and each not in judged.uncovered else yes
        found = repository.find(each.folder or event.cwd)
        place = (found.id if found else None, found.branch() if found else None)
        where = _storable(mask_start(each.send.destination, _MAX_COMMAND))
        about = (event.harness, event.session, call, *place, each.send.kind, where, shown)
        entries.append(sends.Entry(now, *about, state, by, code))
    return entries


def _hold(
    db: sqlite3.Connection, event: Event, judged: Judgement, asks: bool, spends: bool
) -> Held | None:
    """None if a yes covers the call."""
    action, home = _action(judged.uncovered), repository_of(event.cwd)
    secrets = [[repository_of(c.folder), c.findings] for c in judged.uncovered if c.findings]
    spent = not secrets and holds.use_yes(db, event.harness, event.session, action, home, spends)
    if spent:
        sends.add(db, _entries(event, judged, "allowed", spent))
        return None
    asking = [rule for each in judged.uncovered if (rule := judged.rules[each])]
    narrow = [policy.narrow_rule(each) for each in judged.uncovered]
    # An ask rule wins over an allow rule. A destination that masking would change holds a secret.
    storable = [rule for rule in narrow if rule and _storable(mask(rule[1])) == rule[1]]
    allowing = storable if storable == narrow and not asking else []
    at_prompt = asks and event.attended
    about = {
        "summary": [line(each) for each in judged.uncovered[:20]],
        "rules": allowing or None,
        "command": _shown(event.tool),
        "repository": home,
        "folder": event.cwd,
        "at_prompt": at_prompt,
        "findings": secrets,
    }
    code = holds.code_for(db, event.harness, event.session, action, about)
    sends.add(db, _entries(event, judged, "held", code))
    return Held(judged.uncovered, code, asks, at_prompt, allowing, asking)


def _ask(event: Event, held: Held) -> Verdict:
    """The texts can start git, so the ledger is closed by now."""
    away.tell(event, held.code, [line(each) for each in held.concerns])
    if not held.asks:
        near_yes.expect(event, held.code)
    in_preset = not held.asking and all(map(policy.preset_would_cover, held.concerns))
    return Verdict(
        hold=hold_text.for_agent(held, in_preset),
        question=hold_text.for_person(held, in_preset),
        code=held.code,
    )


def _deny(event: Event, judged: Judgement) -> Verdict:
    with contextlib.suppress(Exception):  # no fault in the log may turn this into a hold
        sends.keep(_entries(event, judged, "denied"))
    lines = [f"{line(c)}, by {policy.describe(r)}" for c, r in judged.denied.items()]
    return Verdict(deny=hold_text.denied(lines))


def _by_rules(event: Event, concerns: list[Concern], asks: bool, spends: bool) -> Verdict:
    """Only a hold or a yes needs the ledger's write lock, and no git runs under that lock."""
    can_repeat = bool(event.tool.id and event.repeats)
    with store.reading(deadline.left(_WAIT_SECONDS)) as db:
        known = rules.active(db)
    judged = Judgement(concerns, known, event.cwd)
    if judged.denied:
        return _deny(event, judged)
    preset.note_remotes(known, repository_of(event.cwd))
    if not judged.uncovered:
        sends.keep(_entries(event, judged, "allowed"), once=can_repeat)
        return Verdict()
    with store.writing(deadline.left(_WAIT_SECONDS)) as db:
        if can_repeat and sends.just_allowed(db, event.call_key()):
            return Verdict()
        held = _hold(db, event, judged, asks, spends)
    return _ask(event, held) if held else Verdict()


def decide(event: Event, concerns: list[Concern], asks: bool, spends: bool = True) -> Verdict:
    """`asks` is true where the harness shows its own prompt for a held call."""
    unruled = Judgement(concerns, [], event.cwd)
    if unruled.refused:
        return Verdict(deny=hold_text.refused([line(each) for each in unruled.refused]))
    try:
        verdict = _by_rules(event, concerns, asks, spends)
    except (store.UnavailableError, OSError) as error:
        hooklog.add_failure(event.harness, event.kind, hooklog.cause(error))
        verdict = without_ledger(concerns, hooklog.cause(error))
        with contextlib.suppress(OSError):
            sends.keep(_entries(event, unruled, "held"))
    if not verdict.deny and (asks or not verdict.hold):
        in_flight.mark(event)
    return verdict


def without_ledger(concerns: list[Concern], cause: str) -> Verdict:
    lines = [line(each) for each in concerns]
    return Verdict(
        hold=hold_text.held(lines, hold_text.with_no_ledger(cause)),
        question=hold_text.for_person_with_no_ledger(lines, cause),
    )
