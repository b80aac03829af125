"""`builder off` and `builder on`."""

from __future__ import annotations

import argparse
import os

from builder_core.switch import state


def _configure(parser: argparse.ArgumentParser, parts: str, everywhere: str) -> None:
    parser.add_argument(
        "part", nargs="?", type=str.lower, choices=state.PARTS, metavar="PART", help=parts
    )
    parser.add_argument("--everywhere", action="store_true", help=everywhere)


def configure_off(parser: argparse.ArgumentParser) -> None:
    parts = "; ".join(f"`{part}` {job}" for part, job in state.PARTS.items())
    _configure(parser, parts, "every repository and folder; also the default outside a repository")


def chosen_scope(options: argparse.Namespace) -> str:
    return state.EVERYWHERE if options.everywhere else state.scope_of(os.getcwd())


def _part(options: argparse.Namespace) -> str:
    """A caller of the released functions gives no part."""
    return getattr(options, "part", None) or ""


def _name(part: str) -> str:
    return f"The part {part}" if part else "builder"


def describe(scope: str, part: str = "") -> str:
    on = f"builder on {part}".strip()
    if scope == state.EVERYWHERE:
        return f"{_name(part)} is off everywhere. `{on} --everywhere` turns it on."
    return f"{_name(part)} is off in {scope}. `{on}` in that repository turns it on."


def all_off(folder: str) -> list[str]:
    """A line for each switch that is off in this folder."""
    scopes = {part: state.off_scope(folder, part) for part in ("", *state.PARTS)}
    return [describe(scope, part) for part, scope in scopes.items() if scope]


def run_off(options: argparse.Namespace) -> int:
    scope = chosen_scope(options)
    state.turn_off(scope, _part(options))
    print(describe(scope, _part(options)))
    return 0


def configure_on(parser: argparse.ArgumentParser) -> None:
    _configure(parser, "%(choices)s", "undo `builder off --everywhere`")


def run_on(options: argparse.Namespace) -> int:
    part, here = _part(options), os.getcwd()
    state.turn_on(chosen_scope(options), part)
    still_off = state.off_scope(here) or state.off_scope(here, part)
    print("\n".join(([] if still_off else [f"{_name(part)} is on."]) + all_off(here)))
    return 1 if still_off else 0
