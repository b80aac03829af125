"""The files of a change, as they were and as they are.

git only prints what it stores, so no filter and no external diff runs.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from builder_core.errors import BuilderError
from builder_core.record.weakened import (
    MAX_FILE_BYTES,
    SETTINGS,
    can_weaken,
    compare,
    language,
    text_of,
)
from builder_core.record.weakened.compare import Change, Finding
from builder_core.system import git

_MAX_BYTES = 30_000_000


def _too_large() -> BuilderError:
    return BuilderError("The change is too large to search for weakened tests.", "Read its diff.")


def _stored(root: str, base: str, paths: list[str], seconds: float) -> dict[str, str | None]:
    """The text of each file that the commit has. None for one that is too large."""
    asked = "".join(f"{base}:{path}\n" for path in paths)
    rows = git.output(root, "cat-file", "--batch-check", stdin=asked, seconds=seconds).split("\n")
    blobs = {
        path: (fields[0], int(fields[2]))
        for path, fields in zip(paths, map(str.split, rows))
        if len(fields) == 3 and fields[1] == "blob" and fields[2].isdecimal()
    }
    small = {path: blob for path, blob in blobs.items() if blob[1] <= MAX_FILE_BYTES}
    if sum(size for _, size in small.values()) > _MAX_BYTES:
        raise _too_large()
    asked = "".join(f"{id}\n" for id, _ in small.values())
    raw = os.fsencode(git.output(root, "cat-file", "--batch", stdin=asked, seconds=seconds))
    texts: dict[str, str | None] = dict.fromkeys(blobs)
    end = -1
    for path, (_, size) in small.items():
        start = raw.index(b"\n", end + 1) + 1
        end = start + size
        texts[path] = raw[start:end].decode("utf-8", "replace")
    return texts


def read(root: str, base: str, paths: Iterable[str], seconds: float) -> list[Change]:
    """From the commit `base`, which is empty before the first one, to the files on disk."""
    names = sorted({p for p in paths if (language(p) or p == SETTINGS) and p.isprintable()})
    if not any(map(can_weaken, names)):
        return []
    olds = _stored(root, base, names, seconds) if base else {}
    found, room = [], _MAX_BYTES
    for path in names:
        old, new = olds.get(path, ""), text_of(root, path)
        if old is not None and new is not None and old != new:
            found.append(Change(path, old, new))
            room -= len(new)
        if room < 0:
            raise _too_large()
    return found


def findings(changes: list[Change], seconds: float) -> list[Finding]:
    try:
        return compare.findings(changes, time.monotonic() + seconds)
    except TimeoutError:
        raise _too_large() from None
