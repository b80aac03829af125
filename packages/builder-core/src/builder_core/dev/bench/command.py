"""`builder dev bench`"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable
from functools import partial

from builder_core.commands import output
from builder_core.dev.bench import hooks, repository, sessions, status, undo, why
from builder_core.dev.bench.bench import Bench, Figure
from builder_core.errors import BuilderError
from builder_core.plugin.verify import rig
from builder_core.text import table

CASES: dict[str, Callable[[Bench], Iterable[Figure]]] = {
    "start": hooks.measure_start,
    "guard": hooks.measure_guard,
    "call": hooks.measure_call,
    "push": hooks.measure_push,
    "gates": repository.measure_gates,
    "turn": hooks.measure_turn,
    "undo": undo.measure,
    "why": why.measure,
    "status": status.measure,
    "tickets": repository.measure_tickets,
    "sync": repository.measure_sync,
    "sessions": sessions.measure,
    "sessions-large": sessions.measure_large,
}
#: These run only when they are named.
_ON_REQUEST = ("sessions-large",)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of: {', '.join(CASES)}")
    parser.add_argument("--rounds", type=int, default=40, help="runs for each median")
    parser.add_argument("--logs", metavar="HOME", help="for `sessions`: this home's real logs")
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    if options.rounds < 1 or not set(options.cases) <= set(CASES):
        raise BuilderError(
            "The case or the number of rounds is not valid.",
            f"Give 1 round or more, and any of: {', '.join(CASES)}.",
            wrong_call=True,
        )
    if options.logs is not None and options.cases != ["sessions"]:
        fix = "Run `builder dev bench sessions --logs HOME`."
        raise BuilderError("--logs is only for the case `sessions`.", fix, wrong_call=True)
    cases = CASES.copy()
    cases["sessions"] = partial(sessions.measure, logs=options.logs)
    figures: list[Figure] = []
    for name in options.cases or [case for case in CASES if case not in _ON_REQUEST]:
        if name == "sessions":
            sessions.peer()  # it is fetched before the rig cuts the network
        with rig.throwaway() as place:
            figures += cases[name](Bench(place, options.rounds))
    if options.json:
        output.print_json([{**figure._asdict(), "met": figure.met} for figure in figures])
    else:
        table.show(["Case", "Measured", "Limit", ""], map(_row, figures))
        for figure in figures:
            if figure.value is None:
                print(f"{figure.name}: not run: {figure.unit}")
    return 1 if any(figure.met is False for figure in figures) else 0


def _row(figure: Figure) -> list[str]:
    if figure.value is None:
        return [figure.name, "not run"]
    judged = (
        [f"{figure.limit:.3g}", "met" if figure.met else "MISSED"] if figure.limit else ["", ""]
    )
    return [figure.name, f"{figure.value:.2f} {figure.unit}", *judged]
