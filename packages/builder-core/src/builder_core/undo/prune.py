"""Keep the store within its limits. Each removal holds the lock that a save in progress holds."""

from __future__ import annotations

import os
import time

from builder_core.system import files, locks
from builder_core.undo import blobs, catalog
from builder_core.undo.limits import Limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

_DAY = 24 * 3600
#: A full store shrinks to this share of its limit, so that the next save need not sweep again.
_ROOM = 0.8
#: A sweep runs in a hook, and parses each save that stays. This bounds those bytes.
_MOST_LISTED = 100_000_000


def _tally() -> tuple[float, int]:
    """When the last sweep was, and the bytes in the store. With no tally, a sweep is due."""
    try:
        swept, size = files.read(blobs.store("tally")).split()
        return float(swept), int(size)
    except (OSError, ValueError):
        return 0, 0


def _sizes(group: str) -> dict[str, int]:
    folder = blobs.store(group, "")
    return {name: os.lstat(folder + name).st_size for name in files.names(folder)}


def _sweep(room: float, most_listed: float, oldest: float, spare: str = "") -> None:
    """Keep the newest saves that fit, and the save with the id `spare`.

    A save goes before its content does, so a kill leaves no save with a hole in it.
    """
    sizes, own = _sizes("blobs"), _sizes("saves")
    needed: set[str] = set()
    roots, used, listed, is_full = set(), 0, 0, False
    for name in sorted(catalog.names(), key=lambda name: name.split("-")[2] != spare):
        save = catalog.read(name) if not is_full and catalog.time_of(name) >= oldest else None
        if save:
            new = {entry.blob for entry in save.entries} - needed
            size = own[name] + sum(sizes.get(blob, 0) for blob in new)
            listed += own[name]
            is_full = (used + size > room or listed > most_listed) and save.id != spare
        if save and not is_full:
            needed |= new
            used += size
            roots.add(catalog.key(save.root))
        else:
            files.remove(blobs.store("saves", name))
    for group, kept in (("blobs", needed), ("seen", roots)):
        for name in set(files.names(blobs.store(group))) - kept:
            files.remove(blobs.store(group, name))
    blobs.write(blobs.store("tally"), f"{time.time()} {used}".encode())


def after_save(id: str, added: int, limits: Limits, *, may_sweep: bool) -> None:
    """Call it with the lock. It sweeps once a day, and when the store is past its limit."""
    swept, size = _tally()
    is_full = size + added > limits.total
    if may_sweep and (is_full or abs(time.time() - swept) > _DAY * min(limits.days, 1)):
        room = limits.total * (_ROOM if is_full else 1)
        _sweep(room, _MOST_LISTED, time.time() - limits.days * _DAY, id)
    elif added:
        blobs.write(blobs.store("tally"), f"{swept} {size + added}".encode())


def when_idle(limits: Limits) -> None:
    """Old saves also go when there is nothing new to save. It never waits, and never fails."""
    try:
        with locks.held(blobs.store(), seconds=0):
            after_save("", 0, limits, may_sweep=True)
    except OSError:
        pass


def size() -> int:
    return sum(_sizes("blobs").values()) + sum(_sizes("saves").values())


def forget(ids: Collection[str] | None = None) -> int:
    """Remove these saves, or all, and the content that no other save has. Returns their number."""
    if not os.path.isdir(blobs.store()):
        return 0
    with locks.held(blobs.store()):
        names = [name for name in catalog.names() if ids is None or name.split("-")[2] in ids]
        for name in names:
            files.remove(blobs.store("saves", name))
        _sweep(float("inf"), float("inf"), 0)
    return len(names)
