"""Keep the figures that a status line gets, for a later `builder budget`."""

from __future__ import annotations

import os

from builder_core.budget.figure import STATUS_LINE, Figure
from builder_core.harness import limits
from builder_core.system import files, paths
from builder_core.text import payload

_FOLDER = "limits"


def _read(path: str) -> Figure | None:
    try:
        harness, account, *values = payload.loads(files.read(path))
        window = limits.window(*values)
    except (OSError, ValueError, TypeError):
        return None
    is_whole = isinstance(harness, str) and isinstance(account, str)
    return Figure(harness, account, STATUS_LINE, window) if window and is_whole else None


def keep(figure: Figure) -> None:
    """Sessions on one account share a file, so an idle one must not replace a later figure."""
    import zlib

    window, account = figure.window, zlib.crc32(os.fsencode(figure.account))
    path = paths.cache(_FOLDER, f"{figure.harness}-{account:08x}-{window.minutes}.json")
    kept = _read(path)
    if kept and vars(kept.window) == vars(window):
        return
    if kept is None or (kept.window.at or 0) <= (window.at or 0):
        values = [window.minutes, window.used, window.resets, window.at]
        files.write(path, payload.dumps([figure.harness, figure.account, *values]))


def kept() -> list[Figure]:
    names = (name for name in files.names(paths.cache(_FOLDER)) if name.endswith(".json"))
    return [figure for name in names if (figure := _read(paths.cache(_FOLDER, name)))]
