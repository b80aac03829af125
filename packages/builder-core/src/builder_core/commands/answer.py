"""`builder answer`"""

from __future__ import annotations

import argparse
import sys

from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line
from builder_core.commands import keeping, output
from builder_core.commands import next as next_step
from builder_core.habits.setup import agenda, older, steps
from builder_core.ledger.record import Record


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "step", metavar="ID", type=str.lower, choices=steps.BY_ID, help="%(choices)s"
    )
    parser.add_argument(
        "verdict", type=str.lower, choices=older.VERDICTS, help="later is quiet for seven days"
    )
    parser.add_argument("--value", help="with `channel yes`: the name of the channel")
    next_step.configure(parser)


def run(options: argparse.Namespace) -> int:
    plan = agenda.Agenda(next_step.place(options))
    if options.value is not None:
        if (options.step, options.verdict) != ("channel", "yes") or not options.value.strip():
            raise BuilderError(
                "--value is the name of a channel, and goes only with `channel yes`.",
                'Leave it out, or run `builder answer channel yes --value "#name"`.',
                wrong_call=True,
            )
        keeping.keep(Record("channel", "", {"name": one_line(options.value)}))
    keeping.keep(plan.record_for(steps.BY_ID[options.step], options.verdict))
    if (options.step, options.verdict, options.value) == ("channel", "yes", None):
        print('builder: `builder reach channel "#name"` records the name.', file=sys.stderr)
    step = next_step.due(options)
    if options.json:
        output.print_json({"id": options.step, "verdict": options.verdict, "next": step})
    else:
        print(f"Recorded {options.step}: {options.verdict}.\n{next_step.describe(step)}")
    return 0
