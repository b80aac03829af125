"""`builder statusline`. A harness runs it at each refresh, so it always exits 0."""

from __future__ import annotations

import argparse
import os
import sys
import time
from contextlib import suppress

from builder_core.budget import figure, status_line
from builder_core.harness import limits
from builder_core.system import process
from builder_core.text import payload
from builder_core.text.quoting import one_line

_LABELS = {limits.FIVE_HOURS: "5h", limits.WEEK: "week"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-- COMMAND...]"
    parser.add_argument(
        "words",
        nargs="*",
        metavar="COMMAND",
        help="your own status line, which gets the same input; one word runs in a shell",
    )
    parser.set_defaults(after_dashes=[])


def _figures(raw: bytes) -> list[figure.Figure]:
    try:
        fields = payload.decode(raw)
    except ValueError:
        return []
    return [
        figure.Figure(harness, figure.account_of(harness), figure.STATUS_LINE, window)
        for harness, provider in figure.providers().items()
        for window in provider.from_status_line(fields)
    ]


def _note(raw: bytes) -> list[limits.Window]:
    found = []
    try:
        found = _figures(raw)
        for each in found:
            status_line.keep(each)
    except Exception as error:  # no fault of builder's may cost the person their line
        print(f"builder: The limits are not kept: {one_line(str(error))}", file=sys.stderr)
    return [each.window for each in found]


def _pass_on(words: list[str], raw: bytes) -> None:
    """The command writes to builder's own output, so each of its bytes arrives unchanged."""
    command, (given, feed) = ["/bin/sh", "-c", *words] if len(words) == 1 else words, os.pipe()
    try:
        child = process.Child(command, (given, 1, 2), mode=process.TERMINAL)
    except OSError as error:
        print(f"builder: {one_line(words[0], 60)} cannot start: {error.strerror}")
        return
    os.close(given)
    with suppress(BrokenPipeError), open(feed, "wb") as pipe:  # it need not read its input
        pipe.write(raw)
    child.wait()


def run(options: argparse.Namespace) -> int:
    raw = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
    windows = _note(raw)
    words = options.words + options.after_dashes
    if words:
        _pass_on(words, raw)
    else:
        shown = (f"{_LABELS[w.minutes]} {w.used_at(time.time()):.0f}%" for w in windows)
        print(" | ".join(shown) or "limits: not reported")
    return 0
