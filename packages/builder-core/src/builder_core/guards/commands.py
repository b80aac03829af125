"""`builder sends`: the log of what was held, allowed and run."""

from __future__ import annotations

import argparse
import os

from builder_core.commands import output
from builder_core.ledger import sends
from builder_core.system.repository import repository_of
from builder_core.text import send_words, times
from builder_core.text.quoting import one_line


def configure_sends(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="every repository, not only this one")
    output.add_limit(parser, 30)
    output.add_json(parser)


def fields(entry: sends.Entry) -> dict[str, object]:
    shown = {name: value for name, value in entry._asdict().items() if name != "call"}
    return {**shown, "at": times.to_rfc3339(entry.at), "destination": entry.destination or None}


def describe(entry: sends.Entry) -> str:
    what = send_words.describe(entry.kind, entry.destination)
    note = f"code {entry.code}" if entry.state == "held" and entry.code else entry.by
    return one_line(f"{entry.state}: {what}" + (f" ({note})" if note else ""))


def run_sends(options: argparse.Namespace) -> int:
    entries = sends.newest(options.limit, None if options.all else repository_of(os.getcwd()))
    lines = [
        f"{times.local(e.at)}  {e.harness}  {describe(e)}\n    {one_line(e.command, 160)}"
        for e in entries
    ]
    output.report(
        options, list(map(fields, entries)), "\n".join(lines) or "No sends are logged here."
    )
    return 0
