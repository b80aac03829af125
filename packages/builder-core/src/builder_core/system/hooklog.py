"""What hooks leave for `builder doctor`: when they fired, and how they failed.

A hook must work in a read-only home, so no write here raises an error.
"""

from __future__ import annotations

import os
import time

from builder_core.errors import BuilderError
from builder_core.system import cache, files, paths
from builder_core.text.quoting import one_line

_MAX_BYTES = 64_000


def path() -> str:
    return paths.home("hooks.log")


def mark_fired(harness: str) -> None:
    cache.touch("fired", harness)


def last_fired(harness: str) -> float | None:
    return cache.made("fired", harness)


def add_failure(harness: str, kind: str, cause: str) -> None:
    try:
        files.make_private_folder(paths.home())
        if os.path.exists(path()) and os.path.getsize(path()) > _MAX_BYTES:
            lines = files.read(path()).splitlines(keepends=True)
            files.write(path(), "".join(lines[len(lines) // 2 :]))
        with open(os.open(path(), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "wb") as log:
            log.write(f"{int(time.time())}\t{harness}\t{kind}\t{one_line(cause)}\n".encode())
    except OSError:
        pass


def failures(since: float) -> list[tuple[int, str, str, str]]:
    """The time, harness, event and cause of each failure, oldest first."""
    lines = files.read(path()).splitlines() if os.path.isfile(path()) else []
    rows = [row for row in (line.split("\t") for line in lines) if len(row) == 4]
    return [(int(r[0]), r[1], r[2], r[3]) for r in rows if r[0].isdecimal() and int(r[0]) >= since]


def cause(error: Exception) -> str:
    if isinstance(error, BuilderError):
        return one_line(str(error), 500)
    return one_line(f"{type(error).__name__}: {error}") + "."
