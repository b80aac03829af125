"""Small files in the cache, with which one hook tells a later hook something.

A mark that cannot be written is simply absent later, so each user must be safe without it.
"""

from __future__ import annotations

import os
import time

from builder_core.basics import files, paths

_KEEP_SECONDS = 24 * 3600


def put(group: str, key: str, text: str) -> None:
    try:
        files.write(paths.cache(group, key), text)
        for name in files.names(paths.cache(group)):  # some never get their later hook
            if time.time() - os.path.getmtime(paths.cache(group, name)) > _KEEP_SECONDS:
                files.remove(paths.cache(group, name))
    except OSError:
        pass


def read(group: str, key: str) -> str | None:
    try:
        return files.read(paths.cache(group, key))
    except OSError:
        return None


def take(group: str, key: str) -> float | None:
    """Remove a mark, and return when it was made."""
    try:
        made = os.path.getmtime(paths.cache(group, key))
        os.unlink(paths.cache(group, key))
    except OSError:
        return None
    return made
