"""`builder next`, `answer` and `signals`: the setup steps and the facts behind them."""

from __future__ import annotations

import argparse
import os
import sys

from builder_core.commands import keeping, output
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.ledger import older
from builder_core.ledger.record import Record
from builder_core.setup import agenda, signals, steps
from builder_core.setup.signals import Place
from builder_core.system import paths
from builder_core.text import table
from builder_core.text.quoting import one_line


def configure_next(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--harness", help="default: the harness that runs this command")
    output.add_json(parser)


def place(options: argparse.Namespace) -> Place:
    adapter = registry.select([options.harness])[0] if options.harness else registry.detect()
    return Place(adapter.NAME if adapter else None, os.getcwd())


def due(options: argparse.Namespace) -> dict[str, str] | None:
    plan = agenda.Agenda(place(options))
    if plan.older.problem:
        print(f"builder: {plan.older.problem} Correct that file.", file=sys.stderr)
    return plan.due(is_asked=True)


def describe(step: dict[str, str] | None) -> str:
    return agenda.describe(step) if step else "No setup step is due."


def run_next(options: argparse.Namespace) -> int:
    step = due(options)
    output.report(options, step, describe(step))
    return 0


def configure_answer(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "step", metavar="ID", type=str.lower, choices=steps.BY_ID, help="%(choices)s"
    )
    parser.add_argument(
        "verdict", type=str.lower, choices=older.VERDICTS, help="later is quiet for seven days"
    )
    parser.add_argument("--value", help="with `channel yes`: the name of the channel")
    configure_next(parser)


def run_answer(options: argparse.Namespace) -> int:
    plan = agenda.Agenda(place(options))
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
    step = due(options)
    fields = {"id": options.step, "verdict": options.verdict, "next": step}
    output.report(options, fields, f"Recorded {options.step}: {options.verdict}.\n{describe(step)}")
    return 0


configure_signals = configure_next


def run_signals(options: argparse.Namespace) -> int:
    known = signals.read(place(options), signals.NAMES, use_cache=False)
    fields = {
        "signals": {name: vars(signal) for name, signal in known.items()},
        "files": {n: {"read": older.to_read(n), "write": paths.home(n)} for n in older.FILES},
    }
    rows = ((name, signal.state, signal.cause) for name, signal in known.items())
    output.report(options, fields, "\n".join(table.lines(rows)))
    return 0
