"""`builder usage`"""

from __future__ import annotations

import argparse
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache

from builder_core.commands import output
from builder_core.harness.transcripts import Usage
from builder_core.sessions import catalog, choosing
from builder_core.sessions.catalog import Session
from builder_core.sessions.safe_text import plain
from builder_core.text import table, times
from builder_core.text.quoting import one_line
from builder_core.usage import prices, totals
from builder_core.usage.totals import UNKNOWN, Total

_BAR_CELLS = 12
_SHORTEST_NAME = 16


def _repository(session: Session) -> str:
    return session.repository or session.summary.cwd or UNKNOWN


_GROUPS: dict[str, Callable[[Session, Usage], str]] = {
    "day": lambda _, usage: times.local_date(usage.at),
    "repo": lambda session, _: _repository(session),
    "branch": lambda session, _: f"{_repository(session)} {session.summary.branch or UNKNOWN}",
    "harness": lambda session, _: session.harness,
    "model": lambda _, usage: totals.model_of(usage),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--by", type=str.lower, choices=list(_GROUPS), default="day", help="default: day"
    )
    choosing.add_filters(parser)
    output.add_json(parser)


def _cost(total: Total) -> str:
    if total.cost is None:
        return "unpriced"
    return totals.dollars(total.cost) + "+" * bool(total.unpriced)


def _bars(rows: list[Total]) -> list[str]:
    """By cost. With no cost at all, by tokens."""
    sizes = [row.cost or 0 for row in rows]
    sizes = sizes if any(sizes) else [sum(row.tokens) for row in rows]
    most = max(sizes)
    return ["█" * round(_BAR_CELLS * size / most) or "▏" * bool(size) for size in sizes]


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join(map(str.rjust, row, widths)) for row in rows]


def _table(by: str, rows: dict[str, Total], whole: Total) -> list[str]:
    """A narrow terminal gets one column of tokens, and the end of each long name."""
    names, sums = [by, *map(one_line, rows), "total"], [*rows.values(), whole]
    kinds = ["input", "output", "cache read", "cache write", "cost"]
    numbers = _aligned([kinds, *([*map(totals.short, s.tokens), _cost(s)] for s in sums)])
    if not sys.stdout.isatty() or sys.stdout.encoding.lower() != "utf-8":
        return table.lines(zip(names, numbers))
    room = shutil.get_terminal_size().columns - _BAR_CELLS - 4
    if max(map(len, names)) + len(numbers[0]) > room:
        brief = ([totals.short(sum(s.tokens)), _cost(s)] for s in sums)
        numbers = _aligned([["tokens", "cost"], *brief])
        most = max(room - len(numbers[0]), _SHORTEST_NAME)
        names = [name if len(name) <= most else f"…{name[1 - most :]}" for name in names]
    return table.lines(zip(names, numbers, ["", *_bars(sums[:-1]), ""]))


def _notes(whole: Total, has_library: bool) -> list[str]:
    notes = [] if whole.cost is None else ["The cost is an estimate at list prices, not a bill."]
    if whole.unpriced:
        models = ", ".join(f"{m} ({totals.short(n)})" for m, n in sorted(whole.unpriced.items()))
        notes.append(f"Unpriced tokens: {models}. You can give prices in {prices.file()}.")
        if not has_library:
            notes.append(
                "This copy of builder has no price library. For list prices, run "
                "`uv tool install --reinstall '.[prices]'` in a clone, on Python 3.11 or later."
            )
    return notes


def run(options: argparse.Namespace) -> int:
    repository, since, until = choosing.filters(options)
    priced, group, clean = prices.Prices(), _GROUPS[options.by], cache(plain)
    with choosing.progress("Reading sessions") as progress:
        found, problems = catalog.scan(
            options.harness, repository, since, until, progress, usage=True
        )
    groups: dict[str, Total] = defaultdict(Total)
    whole = Total()
    for session in found:
        for usage in totals.spent(session, since, until):
            cost = priced.cost(usage)
            groups[clean(group(session, usage))].add(session, usage, cost)
            whole.add(session, usage, cost)
    names = sorted(groups)
    if options.by != "day":
        names.sort(key=lambda name: (-(groups[name].cost or 0), -sum(groups[name].tokens)))
    rows = {name: groups[name] for name in names}
    uncounted = sum(session.summary.tokens is None for session in found)
    lines = _table(options.by, rows, whole) if rows else ["builder found no usage."]
    lines += _notes(whole, priced.library.is_here)
    lines += [f"Sessions whose logs give no tokens: {uncounted:,}."] if uncounted else []
    fields = {
        "by": options.by,
        "rows": [{"name": name, **row.fields()} for name, row in rows.items()],
        "total": whole.fields(),
        "sessions_without_tokens": uncounted,
    }
    output.report(options, fields, "\n".join(lines))
    choosing.warn(problems)
    return 0
