"""The content of a working tree, untracked files included. It needs no write to .git.

An entry is a file's mode and git's id for its content, such as "100644 e69d...". A file that is
not there has an empty entry.
"""

from __future__ import annotations

import hashlib
import os
import stat
import time

from builder_core.config import DECISION_FILE
from builder_core.errors import BuilderError
from builder_core.record import blobs
from builder_core.system import cache, git, repository
from builder_core.system.filters import Filters
from builder_core.system.repository import Repository

#: A status that takes longer can be reading a huge file.
_QUICK_SECONDS = 2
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


def entry(mode: str, id: str) -> str:
    return "" if mode == "000000" else f"{mode} {id}"


def digest(rows: list[bytes]) -> str:
    """One hash of the rows. A decision's file is left out: to record a reason changes no result."""
    ending = DECISION_FILE.encode()
    return hashlib.sha256(b"\0".join([row for row in rows if not row.endswith(ending)])).hexdigest()


def _is_huge(path: str) -> bool:
    return os.path.lexists(path) and os.lstat(path).st_size > blobs.HUGE_BYTES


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
    """With `whole`, git lists its index beside the status, which makes `fingerprint` quicker.

    With no filter, git can report a file that was only touched. `exact` lets its status run each
    filter but Git LFS, for a command that refuses a dirty tree. The fingerprint is the same.
    """

    def __init__(
        self, repo: Repository, seconds: float, *, whole: bool = True, exact: bool = False
    ) -> None:
        self.repo = repo
        self._deadline = time.monotonic() + seconds
        self._filters = Filters(repo.root, seconds)
        self._off = self._filters.off(others=not exact)
        (status, *self._listing), unread = self._status([_INDEX] if whole else [])
        #: The commit that is checked out, or empty before the first one.
        self.head = ""
        #: The entry in that commit for each file that git reports.
        self.committed: dict[str, str] = {}
        modes, unstaged = {}, []
        for row in status.split("\0"):
            if row.startswith("# branch.oid ") and not row.endswith(")"):
                self.head = row.rpartition(" ")[2]
            elif row.startswith("1 "):
                _, change, _, old_mode, _, mode, old_id, _, name = row.split(" ", 8)
                unstaged += [name] if change == ".M" else []
                self.committed[name], modes[name] = entry(old_mode, old_id), mode
            elif row.startswith("u "):  # a merge conflict; stage 2 is this branch's side
                _, _, _, _, old_mode, _, mode, _, old_id, _, name = row.split(" ", 10)
                self.committed[name], modes[name] = entry(old_mode, old_id), mode
            elif row.startswith("? "):
                self.committed.setdefault(row[2:].rstrip("/"), "")
        self.committed.update(self._in_head(unread))
        #: The entry that each of those files has now.
        self.dirty = self._entries(list(self.committed), modes)
        for name in unstaged:  # with its filter off, git reports an LFS file that was only touched
            if self.dirty[name] == self.committed[name]:
                del self.dirty[name], self.committed[name]

    @property
    def huge(self) -> list[str]:
        """The changed files that count by their size and time."""
        return sorted(name for name, now in self.dirty.items() if f" {blobs.HUGE}" in now)

    def _left(self) -> float:
        return self._deadline - time.monotonic()

    def _status(self, beside: list[tuple[str, ...]]) -> tuple[list[str], list[str]]:
        """What git prints, and the huge files that it was told to leave out.

        git reads all of a tracked file whose time changed. To look for such files first costs a
        second pass, so only a worktree whose status was once slow pays for it.
        """
        root, key, status = self.repo.root, blobs.cache_key(self.repo), (*self._off, *_STATUS)
        if cache.made("slow-trees", key) is None:
            start = time.monotonic()
            try:
                return git.outputs(root, [status, *beside], min(_QUICK_SECONDS, self._left())), []
            except BuilderError:
                if time.monotonic() - start < _QUICK_SECONDS:
                    raise
                cache.put("slow-trees", key, "", keep=30 * cache.DAY)
        asked = (*self._off, "diff-files", "--name-only", "-z", "--ignore-submodules")
        touched = git.output(root, *asked, seconds=self._left()).split("\0")[:-1]
        unread = [name for name in touched if _is_huge(os.path.join(root, name))]
        status += ("--", *(f":(exclude,literal){name}" for name in unread))
        return git.outputs(root, [status, *beside], self._left()), unread

    def _in_head(self, names: list[str]) -> dict[str, str]:
        found = dict.fromkeys(names, "")
        if names and self.head:
            asked = ("--literal-pathspecs", "ls-tree", "-z", self.head, "--", *names)
            for row in git.output(self.repo.root, *asked, seconds=self._left()).split("\0")[:-1]:
                about, _, name = row.partition("\t")
                found[name] = entry(*about.split()[::2])
        return found

    def _filtered(self) -> list[str]:
        """The index has a filter's result for these, so they always count by their own bytes."""
        specs = [f":(attr:filter={name})" for name in self._filters.others]
        asked = ("ls-files", "-z", "--", *specs)
        listed = git.run(self.repo.root, *asked, seconds=self._left()).out if specs else ""
        return listed.split("\0")[:-1]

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
                    found[name] = entry(_SUBMODULE, Tree(inner, self._left()).fingerprint())
        for name, id in blobs.blob_ids(self.repo, stats, self._deadline, self._filters).items():
            bits = stats[name].st_mode
            own = "120000" if stat.S_ISLNK(bits) else "100755" if bits & stat.S_IXUSR else "100644"
            # git's own mode respects core.fileMode.
            found[name] = entry(modes[name] if modes.get(name, "").startswith("100") else own, id)
        return found

    def fingerprint(self) -> str:
        """One hash of every entry. A commit moves entries into the index, and changes none."""
        return digest(self.rows())

    def rows(self) -> list[bytes]:
        """Each entry and its path, as git lists an index."""
        (text,) = self._listing or git.outputs(self.repo.root, [_INDEX], self._left())
        listing = os.fsencode(text)
        # git's status does not look into these: submodules, and files marked as unchanged.
        unseen = _marked(b"\0" + listing, b"H " + _SUBMODULE.encode(), b"h ", b"s ", b"S ")
        others = (*map(os.fsdecode, map(_path, unseen)), *self._filtered())
        names = [name for name in others if name not in self.dirty]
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
        return pieces + rows[done:]

    def changed_since(self, head: str, dirty: dict[str, str], *, follow_head: bool) -> list[str]:
        """The files whose content differs from an earlier tree's `head` and `dirty`."""
        then, now = dict(self.committed), dict(self.dirty)
        if follow_head and head != self.head and self.head:
            empty = ("hash-object", "-t", "tree", os.devnull)
            old = head or git.output(self.repo.root, *empty).strip()
            diff = ("diff-tree", "-r", "-z", "--no-renames", old, self.head)
            fields = git.output(self.repo.root, *diff, seconds=self._left()).split("\0")
            for about, name in zip(fields[::2], fields[1::2]):
                old_mode, mode, old_id, id, _ = about[1:].split()
                then[name] = entry(old_mode, old_id)
                now.setdefault(name, entry(mode, id))
        then.update(dirty)
        # A file that was dirty, and is now clean with no commit, has only lost its edits.
        return sorted(name for name in now if now[name] != then[name])
