"""Whether a message to a teammate or a room can go: send, draft, deny or skip."""

from __future__ import annotations

import hashlib
import time
from typing import NamedTuple

from builder_core.habits.guards import outgoing, policy
from builder_core.habits.guards.classifier.send import Send
from builder_core.habits.guards.concern import Concern
from builder_core.ledger import rules
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader

_HOUR = 3600
_MAX_AN_HOUR = 6


class Advice(NamedTuple):
    verdict: str
    why: str
    #: What to keep so that the limits count this message. It holds a hash, not the text.
    record: Record | None = None


def advise(reader: str, text: str, cwd: str, *, is_room: bool) -> Advice:
    concern = Concern(Send("message", reader, ""), text, cwd, reader)
    rule = policy.deciding_rule(rules.read(), concern, cwd)
    if rule and rule.effect == "deny":
        return Advice("deny", f"Do not send it. The person has {policy.describe(rule)}.")
    if is_room and not rule:
        return Advice("deny", "No rule names this room. Give the text to the person to post.")
    topic = reader.lower().lstrip("#@")
    digest = hashlib.sha256(" ".join(text.lower().split()).encode("utf-8", "replace")).hexdigest()
    with Reader(cwd) as records:
        recent = records.find("reach", topic, limit=_MAX_AN_HOUR)
    recent = [record for record in recent if record.at > time.time() - _HOUR]
    if any(record.data["digest"] == digest for record in recent):
        return Advice("skip", "This reader had the same message within the hour.")
    if len(recent) >= _MAX_AN_HOUR:
        return Advice("skip", f"This reader had {_MAX_AN_HOUR} messages within the hour.")
    record = Record("reach", topic, {"digest": digest})
    if outgoing.of_arguments(text, text, cwd):
        return Advice("draft", "It has a word from the deny-list, so it needs the person's yes.")
    if rule:
        return Advice("send", f"The person has {policy.describe(rule)}.", record)
    return Advice("draft", "Show the person the exact text. Send it only after their yes.", record)
