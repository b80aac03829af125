"""`builder reach`"""

from __future__ import annotations

import argparse
import os

from builder_core.basics import registry, repository
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line
from builder_core.commands import keeping, output
from builder_core.habits.reach import messages, notify
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader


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
    text = one_line(f"[{project}] {options.text}")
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
    advice = messages.advise(name, options.text, os.getcwd(), is_room=options.reader == "room")
    if advice.record:
        keeping.keep(advice.record)
    fields = {"verdict": advice.verdict, "why": advice.why}
    output.report(options, fields, f"{advice.verdict}: {advice.why}")
    return 0 if advice.verdict in ("send", "draft") else 1
