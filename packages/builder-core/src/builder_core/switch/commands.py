"""`builder off` and `builder on`."""

from __future__ import annotations

import argparse
import os

from builder_core.switch import state


def configure_off(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--everywhere",
        action="store_true",
        help="every repository and folder; also the default outside a repository",
    )


def chosen_scope(options: argparse.Namespace) -> str:
    return state.EVERYWHERE if options.everywhere else state.scope_of(os.getcwd())


def describe(scope: str) -> str:
    if scope == state.EVERYWHERE:
        return "builder is off everywhere. `builder on --everywhere` turns it on."
    return f"builder is off in {scope}. `builder on` in that repository turns it on."


def run_off(options: argparse.Namespace) -> int:
    scope = chosen_scope(options)
    state.turn_off(scope)
    print(describe(scope))
    return 0


configure_on = configure_off


def run_on(options: argparse.Namespace) -> int:
    state.turn_on(chosen_scope(options))
    still_off = state.off_scope(os.getcwd())
    print(describe(still_off) if still_off else "builder is on.")
    return 1 if still_off else 0
