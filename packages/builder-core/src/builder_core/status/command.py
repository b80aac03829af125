"""`builder status`"""

from __future__ import annotations

import argparse
import json
import os
import sys
import time

from builder_core.commands import output
from builder_core.status import facts, view

#: The terminal's second screen, with no cursor and no wrap. Then the way back.
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l\x1b[?7l", "\x1b[?7h\x1b[?25h\x1b[?1049l"
_TOP, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[2K", "\x1b[J"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--watch", action="store_true", help="keep it up to date until Ctrl-C")
    output.add_interval(parser, 2)
    output.add_json(parser)


def _size() -> tuple[int, int]:
    columns, rows = os.get_terminal_size(sys.stdout.fileno()) if sys.stdout.isatty() else (0, 0)
    return columns or 80, rows or 24


def _draw(cwd: str) -> None:
    """What waits is at the top, so a small window loses the end."""
    width, height = _size()
    lines = view.lines(facts.gather(cwd), width)
    hidden = max(len(lines) - height + 1, 0)
    foot = f"{hidden} more lines do not fit. " * bool(hidden) + "Ctrl-C ends the watch."
    shown = [*[*lines, ""][: height - 1], foot]
    text = "\n".join(_CLEAR_LINE + line for line in shown)
    print(_TOP + text + _CLEAR_BELOW, end="", flush=True)


def _watch_screen(cwd: str, interval: int) -> None:
    import signal

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so the terminal is put back
    try:
        print(_ENTER, end="")
        while True:
            _draw(cwd)
            time.sleep(interval)
    finally:
        print(_LEAVE, end="", flush=True)


def _watch_stream(cwd: str, options: argparse.Namespace) -> None:
    last = None
    while True:
        now = facts.gather(cwd)
        if now != last:
            text = json.dumps(now) if options.json else "\n".join([*view.lines(now, 80), ""])
            print(text, flush=True)
        last = now
        time.sleep(options.interval)


def run(options: argparse.Namespace) -> int:
    cwd = os.getcwd()
    if not options.watch:
        now = facts.gather(cwd)
        output.report(options, now, "\n".join(view.lines(now, _size()[0])))
    elif sys.stdout.isatty() and not options.json:
        _watch_screen(cwd, options.interval)
    else:
        _watch_stream(cwd, options)
    return 0
