"""The paths that have decisions, in one cache entry for each worktree.

Each edit asks here, so a current entry costs one read and a few calls of stat.
"""

from __future__ import annotations

import os
import time
import zlib

from builder_core import ledger
from builder_core.errors import BuilderError
from builder_core.system import cache
from builder_core.system.repository import Repository

_GROUP = "decided-paths"
#: No stamp shows a file that a person changed in place, or a ledger that was put back by hand.
_TRUSTED_SECONDS = 3600
#: A commit, a pull or a switch writes one of these. Each can rename a file.
_HEAD_FILES = ("HEAD", "logs/HEAD", "reftable/tables.list")


def _changed(*path: str) -> int:
    try:
        return os.stat(os.path.join(*path)).st_mtime_ns
    except OSError:
        return 0


def _stamp(repo: Repository, folder: str) -> str:
    shared = folder and _changed(repo.root, folder)
    return f"{cache.made(*ledger.DECIDED)} {_changed(repo.root, 'builder.json')} {shared}"


def _head(repo: Repository) -> str:
    return " ".join(str(_changed(repo.git_folder, name)) for name in _HEAD_FILES)


def _lost_a_file(repo: Repository, key: str, listed: list[str]) -> bool:
    """As after `git mv`. `git status` also writes git's index, so its time alone is no sign."""
    seen, _, before = (cache.read(_GROUP, f"{key}-absent") or "").partition("\0")
    if seen == (now := str(_changed(repo.git_folder, "index"))):
        return False
    absent = "\0".join(path for path in listed if not os.path.lexists(f"{repo.root}/{path}"))
    cache.put(_GROUP, f"{key}-absent", f"{now}\0{absent}", keep=7 * cache.DAY)
    return absent != before


def _build(repo: Repository, key: str) -> list[str]:
    from builder_core.why import decided_paths, shared

    try:
        folder = shared.folder(repo) or ""
    except BuilderError:  # the ledger's decisions still count
        folder = ""
    # The stamps come first, so a change during the search makes the entry stale.
    stamp, head = _stamp(repo, folder), _head(repo)
    paths = decided_paths.find(repo, key)
    return [folder, stamp, head if paths else "", *paths]


def paths(repo: Repository, *, checks_age: bool = False) -> set[str]:
    """Files and folders, from the top of the repository. It holds each one that has a decision."""
    key = f"{zlib.crc32(os.fsencode(repo.root)):08x}"
    entry = (cache.read(_GROUP, key) or "").split("\0")
    is_current = len(entry) >= 3 and entry[1] == _stamp(repo, entry[0])
    is_old = checks_age and time.time() - (cache.made(_GROUP, key) or 0) > _TRUSTED_SECONDS
    is_moved = len(entry) > 3 and _lost_a_file(repo, key, entry[3:])
    if not is_current or is_old or is_moved or entry[2] not in ("", _head(repo)):
        entry = _build(repo, key)
        cache.put(_GROUP, key, "\0".join(entry), keep=7 * cache.DAY)
    return set(entry[3:])
