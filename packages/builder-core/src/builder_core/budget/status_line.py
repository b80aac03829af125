"""Keep the figures that a status line gets, for a later `builder budget`."""

from __future__ import annotations

import os

from builder_core.budget.figure import STATUS_LINE, Figure
from builder_core.harness import limits
from builder_core.system import cache
from builder_core.text import payload

_GROUP = "limits"


def _read(key: str) -> Figure | None:
    try:
        harness, account, *values = payload.loads(cache.read(_GROUP, key) or "[]")
        window = limits.window(*values)
    except (ValueError, TypeError):
        return None
    is_whole = isinstance(harness, str) and isinstance(account, str)
    return Figure(harness, account, STATUS_LINE, window) if window and is_whole else None


def keep(figure: Figure) -> None:
    """Sessions on one account share a file, so an idle one must not replace a later figure."""
    import zlib

    window, account = figure.window, zlib.crc32(os.fsencode(figure.account))
    key = f"{figure.harness}-{account:08x}-{window.minutes}.json"
    kept = _read(key)
    if kept and vars(kept.window) == vars(window):
        return
    if kept is None or (kept.window.at or 0) <= (window.at or 0):
        values = [window.minutes, window.used, window.resets, window.at]
        cache.save(_GROUP, key, [figure.harness, figure.account, *values], keep=None)


def kept() -> list[Figure]:
    found = (_read(key) for key in cache.keys(_GROUP) if key.endswith(".json"))
    return list(filter(None, found))
