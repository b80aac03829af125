"""The losses that builder reported in the last day, for `builder status`."""

from __future__ import annotations

import os
import time

from builder_core.system import cache
from builder_core.undo import catalog
from builder_core.undo.model import Entry, Save

_GROUP = "undo-losses"


def _stamp(entry: Entry) -> int:
    try:
        return 0 if entry.repository else os.lstat(entry.path).st_mtime_ns
    except OSError:
        return 0


def note(made: Save, lost: list[Entry]) -> None:
    cache.save(_GROUP, made.id, {entry.path: _stamp(entry) for entry in lost})


def loss(root: str) -> tuple[Save, list[Entry]] | None:
    """The newest one that still stands. A file that was written since then is no longer a loss."""
    for name in catalog.names(catalog.key(root)):
        if time.time() - catalog.time_of(name) > cache.DAY:
            break
        stamps = cache.load(_GROUP, name.rpartition("-")[2])
        if stamps and (each := catalog.read(name)) and each.root == root:
            from builder_core.undo import save

            each.entries = [e for e in each.entries if stamps.get(e.path) == _stamp(e)]
            if lost := save.lost(each):
                return each, lost
    return None
