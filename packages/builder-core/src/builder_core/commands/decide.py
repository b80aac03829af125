"""`builder decide`"""

from __future__ import annotations

import argparse
import os

from builder_core.basics import registry
from builder_core.basics.errors import BuilderError
from builder_core.commands import keeping, output
from builder_core.habits.record import report, work
from builder_core.habits.record.line import Line
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", type=keeping.stored_text, metavar="TEXT", help="the decision")
    parser.add_argument(
        "--why", type=keeping.stored_text, required=True, metavar="TEXT", help="its reason"
    )
    parser.add_argument(
        "--by",
        type=str.lower,
        choices=("agent", "person"),
        help="whose call it is; default: agent inside a harness, else person",
    )
    parser.add_argument(
        "--supersedes", metavar="ID", help="the earlier decision that this replaces"
    )
    output.add_json(parser)


def _earlier(line: Line, id: str) -> str:
    with Reader(line.cwd) as reader:
        decisions = reader.find("decision", None, line.repository)
    matches = [each for each in decisions if work.short_id(each) == id.strip().lower()]
    if not matches:
        raise BuilderError(
            f"This repository has no decision {id!r}.",
            "`builder decisions --all` shows the ids.",
            wrong_call=True,
        )
    later = work.superseded(decisions).get(matches[0].id)
    if later:
        raise BuilderError(f"Decision {later[:6]} has replaced {id}.", "Supersede that one.")
    return matches[0].id


def run(options: argparse.Namespace) -> int:
    line = Line(os.getcwd())
    data = {
        "text": options.text,
        "why": options.why,
        "by": options.by or ("agent" if registry.detect() else "person"),
        "supersedes": options.supersedes and _earlier(line, options.supersedes),
    }
    record = Record("decision", line.name, data, line.repository)
    keeping.keep(record)
    output.report(
        options, report.decision_fields(record), f"Recorded decision {work.short_id(record)}."
    )
    return 0
