"""`builder team release`"""

from __future__ import annotations

import argparse
import os
from contextlib import suppress

from builder_core.commands import output
from builder_core.habits.team import hold, upkeep
from builder_core.tooling.sync import places
from builder_core.tooling.sync.consumer import repository_at
from builder_core.tooling.team import adopting


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    repo = repository_at(os.getcwd())
    with adopting.alone(repo):
        roots = hold.roots(repo)
        for root in roots:
            folder, name = os.path.split(upkeep.HOLD)
            os.unlink(os.path.join(root, places.real_name(root, folder), name))
            with suppress(OSError):  # it has other files
                os.rmdir(os.path.join(root, folder))
        if roots:
            upkeep.make_due(repo)
    said = (
        f"The hold has ended. If {upkeep.HOLD} was committed, commit its removal.\n"
        "`builder team install` takes the branch's tip now."
    )
    output.report(options, {"released": bool(roots)}, said if roots else "There is no hold.")
    return 0
