"""What the commands that read many sessions share: filters, a progress line and warnings."""

from __future__ import annotations

import argparse
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from builder_core.errors import BuilderError
from builder_core.sessions.refresh import Problem, Progress
from builder_core.text import times

_SHOWN_PROBLEMS = 5
_QUIET_SECONDS = 0.2


def add_filters(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", metavar="PATH", help="this repository and its worktrees")
    parser.add_argument("--harness", type=str.lower, metavar="NAME", help="this harness")
    parser.add_argument("--since", metavar="WHEN", help="such as 12h, 7d, 2w or 2030-01-31")
    parser.add_argument("--until", metavar="WHEN", help="a date includes that whole day")


def _moment(when: str | None, time_of_day: str) -> float | None:
    if when is None:
        return None
    when = when.strip()
    if (span := times.span(when)) is not None:
        return time.time() - span
    is_date = re.fullmatch(r"\d{4}-\d\d-\d\d", when)
    moment = times.from_rfc3339(f"{when}T{time_of_day}" if is_date else when)
    if moment is None:
        fix = "Write it as 30m, 12h, 7d, 2w or YYYY-MM-DD."
        raise BuilderError(f"{when!r} is not a time.", fix, wrong_call=True)
    return moment


def filters(options: argparse.Namespace) -> tuple[str | None, float | None, float | None]:
    if options.repo is not None and not os.path.isdir(options.repo):
        fix = "Give --repo a folder in the repository, such as `.`."
        raise BuilderError(f"{options.repo!r} is not a folder.", fix, wrong_call=True)
    since, until = _moment(options.since, "00:00:00"), _moment(options.until, "23:59:59")
    return options.repo, since, until and until + 0.999


@contextmanager
def progress(label: str) -> Iterator[Progress | None]:
    """One line on a terminal, for a pass that takes long enough to notice."""
    start = drawn = time.monotonic()

    def draw(done: int, total: int) -> None:
        nonlocal drawn
        if total and time.monotonic() - drawn > _QUIET_SECONDS:
            drawn = time.monotonic()
            line = f"{label}: {100 * done // total}% of {total / 1e6:,.0f} MB"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield draw if sys.stderr.isatty() else None
    finally:
        if drawn > start:
            print("\r" + " " * 60 + "\r", end="", file=sys.stderr, flush=True)


def warn(problems: list[Problem]) -> None:
    distinct = list(dict.fromkeys(problems))
    for problem in distinct[:_SHOWN_PROBLEMS]:
        print(problem, file=sys.stderr)
    if len(distinct) > _SHOWN_PROBLEMS:
        print(f"It could not read {len(distinct) - _SHOWN_PROBLEMS} more logs.", file=sys.stderr)
