"""`builder next`"""

from __future__ import annotations

import argparse
import os
import sys

from builder_core.basics import registry
from builder_core.commands import output
from builder_core.habits.setup import agenda
from builder_core.habits.setup.signals import Place


def configure(parser: argparse.ArgumentParser) -> None:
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


def run(options: argparse.Namespace) -> int:
    step = due(options)
    if options.json:
        output.print_json(step)
    else:
        print(describe(step))
    return 0
