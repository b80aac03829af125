"""`builder team remove`"""

from __future__ import annotations

import argparse
import os

from builder_core.commands import output
from builder_core.habits.gates import installation
from builder_core.tooling.sync.consumer import repository_at


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    notes = installation.remove(repository_at(os.getcwd()))
    said = (
        "The git gates and the background refresh are off in this clone.\n"
        "`builder sync --remove` also retracts builder's entries from the repository's files."
    )
    output.report(options, {"notes": notes}, "\n".join([*notes, said]))
    return 0
