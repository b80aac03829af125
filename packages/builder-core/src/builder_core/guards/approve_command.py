"""`builder approve`: the yes from the person's own terminal."""

from __future__ import annotations

import argparse

from builder_core.errors import BuilderError
from builder_core.guards import approval, yes_words
from builder_core.harness import registry


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", metavar="CODE", help="from the refusal, such as k482")
    parser.add_argument("--always", action="store_true", help="make a narrow rule for that send")


def run(options: argparse.Namespace) -> int:
    yes = yes_words.parse(f"yes {options.code}")
    if yes is None:
        raise BuilderError(
            f"{options.code!r} is not a code.",
            "A code is a letter and three digits. `builder sends` shows those that wait.",
            wrong_call=True,
        )
    # The guard holds this command too, but it cannot see one inside a script.
    for adapter in registry.marked():
        raise BuilderError(
            f"This command runs inside {adapter.TITLE}, so it can come from the agent.",
            "Run it in your own terminal.",
        )
    print(approval.grant(yes[1], always=options.always, speaker=None))
    print("Tell the agent to run the call again.")
    return 0
