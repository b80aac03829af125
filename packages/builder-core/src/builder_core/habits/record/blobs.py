"""git's id for the content of each changed file, cached so that a hook reads no file twice."""

from __future__ import annotations

import hashlib
import os
import stat
import time

from builder_core.basics import files, git, paths, payload
from builder_core.basics.repository import Repository

_BATCH = 500
#: A file can change again within one tick of its clock, so a newer one is not cached.
_SETTLE_SECONDS = 2


def _link_id(repo: Repository, path: str) -> str:
    config = files.read(os.path.join(repo.common_folder, "config"))
    target = os.fsencode(os.readlink(path))
    algorithm = "sha256" if "objectformat = sha256" in config.lower() else "sha1"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(target), target)).hexdigest()


def _load(path: str) -> dict[str, list[str]]:
    try:
        return payload.decode(os.fsencode(files.read(path)))
    except (OSError, ValueError):
        return {}


def ids(repo: Repository, stats: dict[str, os.stat_result], deadline: float) -> dict[str, str]:
    """git hashes the files, so line-end rules and filters give the id that a commit would store."""
    if not stats:
        return {}
    store = paths.cache("blobs", hashlib.sha256(os.fsencode(repo.root)).hexdigest()[:24])
    cached = _load(store)
    marks = {n: f"{s.st_ino} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}" for n, s in stats.items()}
    found = {
        name: cached[name][1] for name, mark in marks.items() if cached.get(name, [0])[0] == mark
    }
    found.update(
        (name, _link_id(repo, os.path.join(repo.root, name)))
        for name, info in stats.items()
        if stat.S_ISLNK(info.st_mode)
    )
    todo = [name for name in stats if name not in found]
    settled = time.time() - _SETTLE_SECONDS
    try:
        for start in range(0, len(todo), _BATCH):
            batch, seconds = todo[start : start + _BATCH], deadline - time.monotonic()
            found.update(
                zip(
                    batch,
                    git.output(repo.root, "hash-object", "--", *batch, seconds=seconds).split(),
                )
            )
    finally:  # after a timeout, the next call goes on from here
        kept = {n: [marks[n], id] for n, id in found.items() if stats[n].st_ctime < settled}
        try:
            if kept != cached:
                files.write(store, payload.dumps(kept))
        except OSError:  # a sandbox, or a read-only home
            pass
    return found
