"""`builder reach`: notify the person, or say whether a message to a teammate or a room can go."""

from __future__ import annotations

import argparse
import hashlib
import os
import time
from typing import NamedTuple

from builder_core.commands import keeping, output
from builder_core.errors import BuilderError
from builder_core.guards import outgoing, policy
from builder_core.guards.classifier.send import Send
from builder_core.guards.concern import Concern
from builder_core.harness import registry
from builder_core.ledger import rules
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader
from builder_core.system import notify, repository
from builder_core.text.masking import mask_prose
from builder_core.text.quoting import one_line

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
    if found := outgoing.of_arguments(text, text, cwd):
        what = "a secret" if found[0].findings else "a word from the deny-list"
        return Advice("draft", f"It has {what}, so it needs the person's yes.")
    if rule and rule.effect == "allow":
        return Advice("send", f"The person has {policy.describe(rule)}.", record)
    return Advice("draft", "Show the person the exact text. Send it only after their yes.", record)


def configure(parser: argparse.ArgumentParser) -> None:
    readers = parser.add_subparsers(dest="reader", required=True)
    person = readers.add_parser("person", help="notify the person")
    person.add_argument("--os", action="store_true", help="do not use the harness's own tool")
    teammate = readers.add_parser("teammate", help="ask whether a message to a teammate can go")
    room = readers.add_parser("room", help="ask whether a message to a room can go")
    for each in (teammate, room):
        each.add_argument("name", type=output.not_blank, metavar="NAME")
    for each in (person, teammate, room):
        each.add_argument("text", type=output.not_blank, metavar="TEXT")
    channel = readers.add_parser("channel", help="show or record the team's channel")
    channel.add_argument("name", nargs="?", type=output.not_blank, metavar="NAME")
    for each in (person, teammate, room, channel):
        output.add_json(each)


def _person(options: argparse.Namespace) -> int:
    adapter = None if options.os else registry.detect()
    tool = adapter.NOTIFY_TOOL if adapter else None
    project = os.path.basename(repository.project_root(os.getcwd()))
    text = one_line(mask_prose(f"[{project}] {options.text}"))
    via, causes = notify.send(text, harness_has_a_tool=bool(tool))
    said = {
        "harness": f"Not sent yet. Call {tool} with the text. If you lack that tool, add --os.",
        None: f"No notification went out: {'; '.join(causes)}. Start your reply with the text.",
    }.get(via, f"Notified the person through {'matchblox' if via == 'matchblox' else 'the OS'}.")
    delivered = via in ("matchblox", "os")
    output.report(options, {"delivered": delivered, "via": via, "causes": causes}, said)
    return 0 if via else 1


def _channel(options: argparse.Namespace) -> int:
    if options.name:
        keeping.keep(Record("channel", "", {"name": one_line(options.name)}))
    with Reader(os.getcwd()) as records:
        record = records.latest("channel")
    if record is None and not options.json:
        raise BuilderError("No channel is recorded.", 'Run `builder reach channel "#name"`.')
    name = record and record.data["name"]
    output.report(options, {"channel": name}, f"The team's channel is {name}.")
    return 0 if record else 1


def run(options: argparse.Namespace) -> int:
    if options.reader in ("person", "channel"):
        return _person(options) if options.reader == "person" else _channel(options)
    name = one_line(options.name)
    advice = advise(name, options.text, os.getcwd(), is_room=options.reader == "room")
    if advice.record:
        keeping.keep(advice.record)
    fields = {"verdict": advice.verdict, "why": advice.why}
    output.report(options, fields, f"{advice.verdict}: {advice.why}")
    return 0 if advice.verdict in ("send", "draft") else 1
