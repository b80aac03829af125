"""The names and contents that one file has had, from git."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from builder_core.system import git
from builder_core.system.repository import Repository
from builder_core.why.decision import Link

RAW = ("--raw", "-z", "--no-abbrev", "-M", "--no-ext-diff", "--no-relative")
LOG = ("log", *RAW, "--no-show-signature", "--root", "--format=%H %ct")
_SECONDS = 8
_WORK_SECONDS = 14 * 24 * 3600


class Change(NamedTuple):
    commit: str
    second: int
    path: str
    #: Empty if the change deletes the file.
    blob: str
    #: The name before, if the change is a rename.
    source: str


def changes(text: str) -> Iterator[Change]:
    """Read the output of `LOG`, or of a diff with `RAW`."""
    commit, second = "", "0"
    fields = iter(text.split("\0"))
    for field in fields:
        words = field.split()
        if len(words) == 2:
            commit, second = words
        elif len(words) == 5:
            first = next(fields, "")
            path = next(fields, "") if words[4][0] in "RC" else first
            blob = words[3] if words[3].strip("0") else ""
            yield Change(commit, int(second), path, blob, first if words[4][0] == "R" else "")


def _log(repo: Repository, path: str) -> list[Change]:
    asked = (*LOG, "--follow", "--", f":(literal){path}")
    return list(changes(git.run(repo.root, *asked, seconds=_SECONDS).out))


class History:
    """`blob` is the id of the file's content now."""

    def __init__(self, repo: Repository, path: str, blob: str) -> None:
        self._root, self._path = repo.root, path
        self._is_folder = os.path.isdir(os.path.join(repo.root, path))
        self._changes = _log(repo, path)
        #: Each earlier name, and when the file left it.
        self._left: dict[str, float] = {}
        if blob and not self._changes:
            for staged in changes(git.run(repo.root, "diff", "--cached", *RAW).out):
                if staged.path == path and staged.source:
                    self._left[staged.source] = float("inf")
                    self._changes = _log(repo, staged.source)
        self._left.update({c.source: c.second + 1 for c in reversed(self._changes) if c.source})
        self._blobs = {blob, *(change.blob for change in self._changes)} - {""}

    def commits(self) -> list[str]:
        """The newest first."""
        return list(dict.fromkeys(change.commit for change in self._changes))

    def keys(self) -> set[str]:
        """Each path and content id for which `has` can be true."""
        parts = self._path.split("/")
        places = ("/".join(parts[: count + 1]) for count in range(len(parts)))
        return {".", *places, *self._left, *self._blobs}

    def has(self, link: Link, at: float) -> bool:
        """Whether a link of that time is to this file, or to a folder that holds it."""
        if link.path in (self._path, ".") or self._path.startswith(link.path + "/"):
            return True
        if link.path not in self._left and link.blob not in self._blobs:
            return False
        is_gone = not os.path.lexists(os.path.join(self._root, link.path))
        return is_gone or at < self._left.get(link.path, 0)

    def carrier(self, link: Link, at: float) -> str:
        """The commit that brought the linked content here, whatever became of the first one."""
        newest_first = self._changes
        if self._is_folder and link.path != ".":
            newest_first = [c for c in newest_first if f"{c.path}/".startswith(f"{link.path}/")]
        oldest_first = newest_first[::-1]
        later = [change for change in oldest_first if at and change.second >= int(at)]
        same = [c for c in (*later, *newest_first) if link.blob and c.blob == link.blob]
        if same and later and later[0].second - at < min(at - same[0].second - 1, _WORK_SECONDS):
            same = []  # the decision names old code, and the work on it came after
        own = [change for change in oldest_first if change.commit == link.commit]
        return next((change.commit for change in (*own, *same, *later)), "")
