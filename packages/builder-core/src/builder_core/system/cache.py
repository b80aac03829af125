"""Small files in the cache, with which one run of builder tells a later one something.

An entry that cannot be written, as in a sandbox, is simply absent later. So each user must be safe
without it.
"""

from __future__ import annotations

import os
import time

from builder_core.system import files, paths
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DAY = 24 * 3600


def _prune(group: str, seconds: float) -> None:
    for key in files.names(paths.cache(group)):
        if time.time() - (made(group, key) or time.time()) > seconds:
            files.remove(paths.cache(group, key))


def put(group: str, key: str, text: str, *, keep: float | None = DAY) -> None:
    """Also remove the group's entries that are older than `keep` seconds."""
    try:
        files.write(paths.cache(group, key), text)
        if keep:
            _prune(group, keep)
    except OSError:
        pass


def keys(group: str) -> list[str]:
    """Without the draft of a write that is under way."""
    try:
        return [name for name in files.names(paths.cache(group)) if not name.endswith(".tmp")]
    except OSError:
        return []


def read(group: str, key: str) -> str | None:
    try:
        return files.read(paths.cache(group, key))
    except OSError:
        return None


def load(group: str, key: str) -> dict[str, Any]:
    """The JSON object in an entry. One that is absent or damaged is empty."""
    try:
        return payload.decode(os.fsencode(read(group, key) or "{}"))
    except ValueError:
        return {}


def save(group: str, key: str, fields: object, *, keep: float | None = DAY) -> None:
    put(group, key, payload.dumps(fields), keep=keep)


def made(group: str, key: str) -> float | None:
    try:
        return os.path.getmtime(paths.cache(group, key))
    except OSError:
        return None


def touch(group: str, key: str) -> None:
    """Set the time of an entry, which is faster than a write."""
    try:
        os.utime(paths.cache(group, key))
    except OSError:
        put(group, key, "", keep=None)


def take(group: str, key: str) -> float | None:
    """Remove an entry, and return when it was made."""
    when = made(group, key)
    try:
        os.unlink(paths.cache(group, key))
    except OSError:
        return None
    return when


def is_first(group: str, key: str, seconds: float) -> bool:
    """Of the processes that ask within that time, only one gets True. With no cache, each does."""
    try:
        files.make_private_folder(paths.cache(group))
        _prune(group, seconds)
        os.close(os.open(paths.cache(group, key), os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        return made(group, key) is None
    return True
