"""An id for the content of each file. No clean filter runs, and no file is read twice."""

from __future__ import annotations

import hashlib
import os
import stat
import time

from builder_core.system import cache, files, git
from builder_core.system.filters import Filters
from builder_core.system.repository import Repository

#: A larger file is not read. Its id is this mark, its size and its time.
HUGE_BYTES = 100_000_000
HUGE = "huge-"
_BATCH = 500
_SPARE = 2000
#: A file can change again within one tick of its clock, so a newer one is not cached.
_SETTLE_SECONDS = 2
_LFS_START = b"version https://git-lfs.github.com/spec/v1\n"
_LFS_POINTER_BYTES = 1024


def cache_key(repo: Repository) -> str:
    return hashlib.sha256(os.fsencode(repo.root)).hexdigest()[:24]


def _id(repo: Repository, content: bytes) -> str:
    config = files.read(os.path.join(repo.common_folder, "config"))
    algorithm = "sha256" if "objectformat = sha256" in config.lower() else "sha1"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(content), content)).hexdigest()


def _lfs_pointer(path: str) -> bytes:
    """What Git LFS gives git for a file. An empty file and a pointer stay as they are."""
    with open(path, "rb") as file:
        start = file.read(_LFS_POINTER_BYTES)
        if not start or (start.startswith(_LFS_START) and len(start) < _LFS_POINTER_BYTES):
            return start
        digest = hashlib.sha256(start)
        while chunk := file.read(1 << 20):
            digest.update(chunk)
        return _LFS_START + b"oid sha256:%s\nsize %d\n" % (digest.hexdigest().encode(), file.tell())


def _in_lfs(repo: Repository, names: list[str], filters: Filters, seconds: float) -> list[str]:
    if not (names and filters.lfs):
        return []
    asked = ("check-attr", "-z", "--stdin", "filter")
    fields = git.output(repo.root, *asked, stdin="\0".join(names), seconds=seconds).split("\0")
    return [name for name, value in zip(fields[::3], fields[2::3]) if value in filters.lfs]


def blob_ids(
    repo: Repository,
    stats: dict[str, os.stat_result],
    deadline: float,
    filters: Filters | None = None,
) -> dict[str, str]:
    """The id that a commit would store, unless the file is huge or has a filter other than LFS."""
    if not stats:
        return {}
    cached = cache.load("ids", cache_key(repo))
    marks = {n: f"{s.st_ino} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}" for n, s in stats.items()}
    found = {
        name: cached[name][1] for name, mark in marks.items() if cached.get(name, [0])[0] == mark
    }
    for name, info in stats.items():
        if stat.S_ISLNK(info.st_mode):
            found[name] = _id(repo, os.fsencode(os.readlink(os.path.join(repo.root, name))))
        elif info.st_size > HUGE_BYTES:
            found[name] = f"{HUGE}{info.st_size}-{info.st_mtime_ns}"
    todo = [name for name in stats if name not in found]
    filters = filters or Filters(repo.root)
    settled = time.time() - _SETTLE_SECONDS
    try:
        for name in _in_lfs(repo, todo, filters, deadline - time.monotonic()):
            # A file that is late, or that cannot be read, goes to git, which reports that.
            if time.monotonic() < deadline and os.access(os.path.join(repo.root, name), os.R_OK):
                found[name] = _id(repo, _lfs_pointer(os.path.join(repo.root, name)))
        todo = [name for name in todo if name not in found]
        for start in range(0, len(todo), _BATCH):
            batch, seconds = todo[start : start + _BATCH], deadline - time.monotonic()
            asked = (*filters.off(), "hash-object", "--", *batch)  # git applies line-end rules
            found.update(zip(batch, git.output(repo.root, *asked, seconds=seconds).split()))
    finally:  # after a timeout, the next call goes on from here
        kept = {n: [marks[n], id] for n, id in found.items() if stats[n].st_ctime < settled}
        if len(cached) < len(kept) + _SPARE:  # one tree asks for more than one set of files
            kept = {**cached, **kept}
        if kept != cached:
            cache.save("ids", cache_key(repo), kept, keep=30 * cache.DAY)
    return found
