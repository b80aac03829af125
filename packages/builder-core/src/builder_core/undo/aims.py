"""What the commands of one call aim at, before anyone asks whether it exists elsewhere."""

from __future__ import annotations

import os

from builder_core.shell.command import Word
from builder_core.system.paths import is_within
from builder_core.undo.model import Ref

_TEMPORARY = ("/tmp/", "$TMPDIR", "${TMPDIR", "$(mktemp")


def entry(path: str) -> str:
    """The folder entry that a path names. Each link but the last is followed."""
    folder, name = os.path.split(path)
    if name in ("", ".", ".."):
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(folder), name)


class Aims:
    def __init__(self, project: str) -> None:
        self.project = project
        #: Files, links and whole folders that go, or that get new content.
        self.paths: dict[str, None] = {}
        #: Changed tracked files that git overwrites, by worktree. They count under any name.
        self.tracked: dict[str, set[str]] = {}
        #: Files whose staged content goes, by worktree.
        self.staged: dict[str, set[str]] = {}
        #: Each stash and branch that goes, by worktree.
        self.refs: dict[str, list[Ref]] = {}
        #: Folders in which a command has a target that is not known.
        self.unknown: set[str] = set()
        #: Worktrees in which an earlier command changes what git tracks or has stashed.
        self.stirred: set[str] = set()
        #: Where each moved path comes from, by its new place.
        self.moved: dict[str, str] = {}
        self.takes_home = False

    def expand(self, folder: str | None, word: str) -> list[str]:
        """The paths that a word can name. The reader drops quotes, so a pattern counts as both."""
        if isinstance(word, Word) or not (folder or word.startswith("/")):
            if not word.startswith(_TEMPORARY):
                self.unknown.add(folder or self.project)
            return []
        if not word or "\0" in word:
            return []
        path = os.path.join(folder or "/", word)
        if not any(sign in word for sign in "*?["):
            return [path]
        import glob

        return [path, *glob.glob(os.path.join(glob.escape(folder or "/"), word))]

    def remove(self, path: str, *, folders: bool = True) -> None:
        path = entry(path)
        for place, source in list(self.moved.items()):
            if is_within(place, path):
                self.paths[source] = None
            elif is_within(path, place):
                self.paths[source + path[len(place) :]] = None
        if folders or os.path.islink(path) or not os.path.isdir(path):
            self.paths[path] = None

    def overwrite(self, path: str) -> None:
        """A write goes through a link, and leaves a folder or a device as it is."""
        if not path.startswith(("/dev/", "/proc/")):
            self.remove(os.path.realpath(path), folders=False)
