"""`builder signals`"""

from __future__ import annotations

import argparse

from builder_core.basics import paths
from builder_core.commands import next as next_step
from builder_core.commands import output
from builder_core.habits.setup import older, signals

configure = next_step.configure


def run(options: argparse.Namespace) -> int:
    known = signals.read(next_step.place(options), signals.NAMES, use_cache=False)
    if options.json:
        output.print_json(
            {
                "signals": {name: vars(signal) for name, signal in known.items()},
                "files": {
                    n: {"read": older.to_read(n), "write": paths.home(n)} for n in older.FILES
                },
            }
        )
    else:
        for name, signal in known.items():
            print(f"{name:<17}{signal.state:<9}{signal.cause}")
    return 0
