"""`builder ticket check`"""

from __future__ import annotations

import argparse
import os

from builder_core.commands import output
from builder_core.habits.tickets.marker_check import Check


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("base", metavar="BASE", help="its builder.json gives the project's rules")
    parser.add_argument("head", metavar="HEAD", nargs="?", default="HEAD", help="default: HEAD")
    parser.add_argument(
        "--marker",
        metavar="KIND",
        action="append",
        required=True,
        help="a kind that must pass, such as simplify or arm; give one for each kind",
    )
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    check = Check(os.getcwd(), options.base, options.head, options.marker)
    fields = {
        "passed": not check.reasons,
        "base": check.history.base,
        "head": check.history.head,
        "reasons": check.reasons,
        "notes": check.notes,
    }
    verdict = f"The markers {'fail' if check.reasons else 'pass'} at {check.history.head[:12]}."
    lines = [verdict, *(f"- {reason}" for reason in check.reasons), *check.notes]
    output.report(options, fields, "\n".join(lines))
    return 1 if check.reasons else 0
