"""`builder ticket mark`"""

from __future__ import annotations

import argparse
import os

from builder_core.basics.errors import BuilderError
from builder_core.commands import output
from builder_core.habits.tickets import marker_by_hand


def _field(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("give NAME=VALUE, such as Verdict=PASS")
    return name.strip(), value


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", metavar="KIND", help="simplify, rin, qa or a project's own kind")
    parser.add_argument(
        "--pass",
        dest="fields",
        metavar="NAME",
        action="append",
        type=lambda name: ("Pass", name),
        help="the skill that made the pass; the reason for a degraded run can follow it",
    )
    parser.add_argument(
        "--field",
        dest="fields",
        metavar="NAME=VALUE",
        action="append",
        type=_field,
        help="a field of the kind, such as Verdict=PASS",
    )
    parser.add_argument(
        "--supersedes", metavar="COMMIT", action="append", help="retract an earlier marker"
    )
    parser.add_argument("--summary", metavar="TEXT", default="", help="the rest of the subject")
    parser.add_argument("--body", metavar="TEXT", default="", help="text below the fields")
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    given = options.fields or []
    if len(dict(given)) < len(given):
        raise BuilderError("A field is given twice.", "Give each one once.", wrong_call=True)
    kind, commit = marker_by_hand.mark(
        os.getcwd(),
        options.kind,
        options.summary,
        dict(given),
        options.body,
        options.supersedes or [],
    )
    output.report(options, {"kind": kind.name, "commit": commit}, f"{kind.name} {commit[:12]}")
    return 0
