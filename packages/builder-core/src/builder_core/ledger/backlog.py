"""Changes to the log of sends that wait for a busy ledger, one file for each.

They are in the state folder. The outbox would not do, because the agent can write there.
"""

from __future__ import annotations

import os
import time
from typing import Any

from builder_core.system import files, paths
from builder_core.text import payload


def _path(*name: str) -> str:
    return paths.home("sends", *name)


def put(change: dict[str, Any]) -> None:
    files.write(_path(f"{time.time_ns()}-{os.getpid()}.json"), payload.dumps(change))


def waiting() -> dict[str, dict[str, Any]]:
    """Each change by its name, oldest first."""
    found = {}
    for name in files.names(_path()):
        try:
            if name.endswith(".json"):
                found[name] = payload.decode(os.fsencode(files.read(_path(name))))
        except (OSError, ValueError):  # another process has moved it, or a crash cut it
            continue
    return found


def remove(name: str) -> None:
    files.remove(_path(name))
