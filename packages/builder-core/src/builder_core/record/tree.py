"""The content of a working tree, untracked files included. It needs no write to .git.

An entry is a file's mode and git's id for its content, such as "100644 e69d...". A file that is
not there has an empty entry. The ids are cached, so that a hook reads no file twice.
"""

from __future__ import annotations

import hashlib
import os
import stat
import time

from builder_core.system import cache, files, git, repository
from builder_core.system.repository import Repository

_BATCH = 500
#: A file can change again within one tick of its clock, so a newer one is not cached.
_SETTLE_SECONDS = 2
_SUBMODULE = "160000"
_STATUS = (
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=none",
)
_INDEX = ("ls-files", "--stage", "-v", "-z")


def _link_id(repo: Repository, path: str) -> str:
    config = files.read(os.path.join(repo.common_folder, "config"))
    target = os.fsencode(os.readlink(path))
    algorithm = "sha256" if "objectformat = sha256" in config.lower() else "sha1"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(target), target)).hexdigest()


def blob_ids(repo: Repository, stats: dict[str, os.stat_result], deadline: float) -> dict[str, str]:
    """git hashes the files, so line-end rules and filters give the id that a commit would store."""
    if not stats:
        return {}
    key = hashlib.sha256(os.fsencode(repo.root)).hexdigest()[:24]
    cached = cache.load("blobs", key)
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
            listed = git.output(repo.root, "hash-object", "--", *batch, seconds=seconds)
            found.update(zip(batch, listed.split()))
    finally:  # after a timeout, the next call goes on from here
        kept = {n: [marks[n], id] for n, id in found.items() if stats[n].st_ctime < settled}
        if kept != cached:
            cache.save("blobs", key, kept, keep=30 * cache.DAY)
    return found


def entry(mode: str, id: str) -> str:
    return "" if mode == "000000" else f"{mode} {id}"


def _path(row: bytes) -> bytes:
    return row[row.index(b"\t") + 1 :]


def _marked(listing: bytes, *marks: bytes) -> list[bytes]:
    """The rows that start with a mark. A search is much faster than a loop over each row."""
    return [
        mark + rest.partition(b"\0")[0]
        for mark in marks
        for rest in listing.split(b"\0" + mark)[1:]
    ]


def _place(rows: list[bytes], path: bytes) -> int:
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if _path(rows[middle]) < path else (low, middle)
    return low


class Tree:
    """With `whole`, git lists its index beside the status, which makes `fingerprint` quicker."""

    def __init__(self, repo: Repository, seconds: float, *, whole: bool = True) -> None:
        self.repo = repo
        self._deadline = time.monotonic() + seconds
        asked = [_STATUS, _INDEX] if whole else [_STATUS]
        status, *self._listing = git.outputs(repo.root, asked, seconds=seconds)
        #: The commit that is checked out, or empty before the first one.
        self.head = ""
        #: The entry in that commit for each file that git reports.
        self.committed: dict[str, str] = {}
        modes = {}
        for row in status.split("\0"):
            if row.startswith("# branch.oid ") and not row.endswith(")"):
                self.head = row.rpartition(" ")[2]
            elif row.startswith("1 "):
                _, _, _, old_mode, _, mode, old_id, _, name = row.split(" ", 8)
                self.committed[name], modes[name] = entry(old_mode, old_id), mode
            elif row.startswith("u "):  # a merge conflict; stage 2 is this branch's side
                _, _, _, _, old_mode, _, mode, _, old_id, _, name = row.split(" ", 10)
                self.committed[name], modes[name] = entry(old_mode, old_id), mode
            elif row.startswith("? "):
                self.committed.setdefault(row[2:].rstrip("/"), "")
        #: The entry that each of those files has now.
        self.dirty = self._entries(list(self.committed), modes)

    def _entries(self, names: list[str], modes: dict[str, str]) -> dict[str, str]:
        found, stats = dict.fromkeys(names, ""), {}
        for name in names:
            path = os.path.join(self.repo.root, name)
            info = os.lstat(path) if os.path.lexists(path) else None
            if info and (stat.S_ISREG(info.st_mode) or stat.S_ISLNK(info.st_mode)):
                stats[name] = info
            elif os.path.exists(os.path.join(path, ".git")):
                inner = repository.find(path)
                # Another worktree of this repository is other work, even in a folder of this one.
                if inner and inner.common_folder != self.repo.common_folder:
                    seconds = self._deadline - time.monotonic()
                    found[name] = entry(_SUBMODULE, Tree(inner, seconds).fingerprint())
        for name, id in blob_ids(self.repo, stats, self._deadline).items():
            bits = stats[name].st_mode
            own = "120000" if stat.S_ISLNK(bits) else "100755" if bits & stat.S_IXUSR else "100644"
            # git's own mode respects core.fileMode.
            found[name] = entry(modes[name] if modes.get(name, "").startswith("100") else own, id)
        return found

    def fingerprint(self) -> str:
        """One hash of every entry. A commit moves entries into the index, and changes none."""
        seconds = self._deadline - time.monotonic()
        (text,) = self._listing or git.outputs(self.repo.root, [_INDEX], seconds=seconds)
        listing = os.fsencode(text)
        # git's status does not look into these: submodules, and files marked as unchanged.
        unseen = _marked(b"\0" + listing, b"H " + _SUBMODULE.encode(), b"h ", b"s ", b"S ")
        names = [name for name in map(os.fsdecode, map(_path, unseen)) if name not in self.dirty]
        rows = listing.split(b"\0")[:-1]
        pieces, done = [], 0
        entries = {os.fsencode(n): e for n, e in {**self._entries(names, {}), **self.dirty}.items()}
        for path in sorted(entries):
            start = _place(rows, path)
            pieces += rows[done:start]
            done = start
            while done < len(rows) and _path(rows[done]) == path:  # a conflict has several rows
                done += 1
            if entries[path]:
                pieces.append(b"H %s 0\t%s" % (entries[path].encode(), path))
        return hashlib.sha256(b"\0".join(pieces + rows[done:])).hexdigest()

    def changed_since(self, head: str, dirty: dict[str, str], *, follow_head: bool) -> list[str]:
        """The files whose content differs from an earlier tree's `head` and `dirty`."""
        then, now = dict(self.committed), dict(self.dirty)
        if follow_head and head != self.head and self.head:
            seconds = self._deadline - time.monotonic()
            empty = ("hash-object", "-t", "tree", os.devnull)
            old = head or git.output(self.repo.root, *empty).strip()
            diff = ("diff-tree", "-r", "-z", "--no-renames", old, self.head)
            fields = git.output(self.repo.root, *diff, seconds=seconds).split("\0")
            for about, name in zip(fields[::2], fields[1::2]):
                old_mode, mode, old_id, id, _ = about[1:].split()
                then[name] = entry(old_mode, old_id)
                now.setdefault(name, entry(mode, id))
        then.update(dirty)
        # A file that was dirty, and is now clean with no commit, has only lost its edits.
        return sorted(name for name in now if now[name] != then[name])
