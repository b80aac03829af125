"""Which of the person's rules decides a send. Deny comes first, then ask, then allow."""

from __future__ import annotations

from fnmatch import fnmatchcase

from builder_core.guards import preset
from builder_core.guards.classifier.send import BY_ARGUMENTS, PUSHES, Send
from builder_core.guards.concern import Concern
from builder_core.ledger.rules import Rule
from builder_core.system.repository import repository_of
from builder_core.text import send_words

ANY = "any"
_ALSO_LIMITS = {"push": PUSHES, "review": ("self-review",)}


def _pattern(rule: Rule, send: Send) -> str:
    """A pattern with no # covers each branch, or any arguments."""
    has_detail = send.kind in (*PUSHES, *BY_ARGUMENTS) and "#" in send.destination
    return (
        rule.destination + "#*" if has_detail and "#" not in rule.destination else rule.destination
    )


def _detailed(concern: Concern) -> Send:
    send = concern.send
    if send.kind not in BY_ARGUMENTS:
        return send
    return Send(send.kind, f"{send.destination}#{concern.arguments}", send.why, exact=send.exact)


def _is_about(deny: Rule, send: Send) -> bool:
    return deny.kind in (ANY, send.kind) or send.kind in _ALSO_LIMITS.get(deny.kind, ())


def _denies(rule: Rule, send: Send) -> bool:
    pattern, destination = _pattern(rule, send).lower(), send.destination.lower()
    if send.kind in PUSHES and destination.endswith("#*"):  # it includes the rule's one branch
        pattern = pattern.partition("#")[0] + "#*"
    patterns = (pattern, rule.destination.lower())
    return _is_about(rule, send) and any(fnmatchcase(destination, each) for each in patterns)


def _allows(rule: Rule, send: Send, denials: list[Rule]) -> bool:
    if rule.kind != send.kind:
        return False
    if send.exact:
        return fnmatchcase(send.destination, _pattern(rule, send))
    return rule.destination == "*" and not any(_is_about(deny, send) for deny in denials)


def _reader_sends(reader: str) -> list[Send]:
    """Chat tools take a room's name with or without its #."""
    if any(c in reader for c in ",; \n"):  # several readers: a deny can match, an allow cannot
        names = reader.replace(",", " ").replace(";", " ").split()
        return [Send("message", name, "", exact=False) for name in names]
    return [Send("message", name, "") for name in (reader, "#" + reader, "@" + reader)]


def deciding_rule(rules: list[Rule], concern: Concern, session_folder: str) -> Rule | None:
    if not concern.is_send:
        return None
    own, session = repository_of(concern.folder), repository_of(session_folder)
    sends = [_detailed(concern), *(_reader_sends(concern.reader) if concern.reader else [])]
    # A `cd` does not escape a limit of the session's repository.
    near = [rule for rule in rules if rule.repository in (None, own, session)]
    limits = [rule for effect in ("deny", "ask") for rule in near if rule.effect == effect]
    allowances = [r for r in near if r.effect == "allow" and r.repository in (None, own)]
    limited = (rule for rule in limits for send in sends if _denies(rule, send))
    allowed = (rule for rule in allowances for send in sends if _allows(rule, send, limits))
    decided = next(limited, None) or next(allowed, None)
    send = concern.send
    if decided or not send.act:
        return decided
    # The preset takes an act by any route, so a limit on `forge` also keeps it from curl and MCP.
    plain = Send("push", f"{send.place}#{send.branch}", "") if send.branch else None
    if any(_denies(rule, plain or Send("forge", send.place, "")) for rule in limits):
        return None
    for rule in (rule for rule in near if rule.effect == preset.EFFECT):
        remotes = preset.own_remotes(rule, session, has_session=True)
        remotes += preset.own_remotes(rule, own, has_session=False)
        if preset.covers(remotes, send, concern.folder):
            return rule
    return None


def preset_would_cover(concern: Concern) -> bool:
    """Whether this send would go, if the person gave the preset in its folder now."""
    send, folder = concern.send, concern.folder
    return bool(send.act) and preset.covers(preset.remotes_now(folder), send, folder)


def preset_rule(repository: str) -> Rule:
    """The preset of one repository, not saved."""
    own = preset.remotes_now(repository)
    return Rule(0, preset.EFFECT, preset.NAME, " ".join(own), repository, None)


def narrow_rule(concern: Concern) -> tuple[str, str, str | None] | None:
    """The kind, pattern and repository of the rule that covers just this send, if one can."""
    if not concern.is_send or not concern.can_be_a_rule:
        return None
    kind, destination = concern.send.kind, _detailed(concern).destination
    if concern.reader and _reader_sends(concern.reader)[0].exact:
        kind, destination = "message", concern.reader
    pattern = "".join(f"[{c}]" if c in "*?[" else c for c in destination)
    return kind, pattern, repository_of(concern.folder)


def describe(rule: Rule) -> str:
    where = f"in {rule.repository}" if rule.repository else "everywhere"
    if rule.effect == preset.EFFECT:
        places = ", ".join(preset.places(rule.destination.split()))
        own = places if rule.repository else "each repository's own remotes"
        return f"rule {rule.id}: preset {rule.kind} for {own}, {where}"
    what = send_words.of_rule(rule.kind, rule.destination)
    return f"rule {rule.id}: {rule.effect} {what}, {where}"
