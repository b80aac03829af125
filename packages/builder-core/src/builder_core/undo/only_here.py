"""Which of the files at some paths exist nowhere else."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.system import repository
from builder_core.system.paths import is_within
from builder_core.undo import caches

MAX_FILES = 100_000
_MAX_SPECS = 100
#: Without one of these, a git folder has lost its commits.
_HISTORY = ("", "objects", "objects/pack", "refs", "refs/heads", "packed-refs", "reftable")
_HAND_WRITTEN = ("hooks", "config", "info")


class TooManyError(Exception):
    """The walk passed MAX_FILES."""


def _above(path: str, root: str) -> list[str]:
    """The folders between the root and the path."""
    parts = path[len(root) :].strip("/").split("/")
    return [os.path.join(root, *parts[:end]) for end in range(1, len(parts))]


def is_cached(path: str, root: str) -> bool:
    return caches.is_file(path) or any(map(caches.is_folder, _above(path, root)))


class Search:
    def __init__(self, project: str) -> None:
        self.project = project
        #: Files and links, by the worktree that they are in. Outside git, that is the project.
        self.files: dict[str, set[str]] = {}
        #: The git folders that go, with their commits.
        self.histories: set[str] = set()
        self._count = 0

    def add(self, paths: list[str]) -> None:
        groups: dict[str | None, list[str]] = {}
        roots: dict[str, str | None] = {}
        for path in filter(os.path.lexists, paths):
            folder = os.path.dirname(path)
            if folder not in roots:
                found = repository.find(folder)
                roots[folder] = found.root if found else None
            root = roots[folder]
            if root and is_within(path, git_folder := os.path.join(root, ".git")):
                part = path[len(git_folder) + 1 :]
                if part.partition("/")[0] in _HAND_WRITTEN:
                    groups.setdefault(None, []).append(path)
                elif part in _HISTORY and os.path.isdir(git_folder):
                    self._history(git_folder)
                elif part.startswith("modules"):
                    self._history(path)
            elif not is_cached(path, root or self._top(path)):
                groups.setdefault(root, []).append(path)
        for root, group in groups.items():
            self._group(root, group)

    def _history(self, top: str) -> None:
        """A git folder also holds those of its submodules."""
        for folder, below, names in os.walk(top):
            if "HEAD" in names and "objects" in below:
                self.histories.add(folder)
                below[:] = [name for name in below if name == "modules"]

    def _top(self, path: str) -> str:
        return self.project if is_within(path, self.project) else "/"

    def _group(self, root: str | None, paths: list[str]) -> None:
        if root is None:  # a temporary folder counts only if it is a worktree
            paths = [p for p in paths if not caches.is_temporary(p, self.project) or self._holds(p)]
        found, outputs = self._walk(paths, root)
        if root and (found or outputs):
            try:
                found = self._not_in_git(root, paths, found, outputs)
            except BuilderError:  # git cannot say that it has any of them
                found += self._walk(outputs, None)[0]
        if found:
            self.files.setdefault(root or self.project, set()).update(found)

    def _holds(self, path: str) -> bool:
        return os.path.lexists(os.path.join(path, ".git")) or is_within(self.project, path)

    def _walk(self, paths: list[str], root: str | None) -> tuple[list[str], list[str]]:
        """The files, and the folders that can be a build's, which wait for git's word."""
        found, outputs, waiting = [], [], list(paths)
        while waiting:
            path = waiting.pop()
            self._count += 1
            if self._count > MAX_FILES:
                raise TooManyError(paths[0])
            is_link = os.path.islink(path)
            if is_link or not os.path.isdir(path):
                if (is_link or os.path.isfile(path)) and not caches.is_file(path):
                    found.append(path)
            elif caches.is_folder(path) or not os.access(path, os.R_OK | os.X_OK):
                continue
            elif (inner := _worktree(path)) is not None:
                if is_within(inner.common_folder, path):
                    self._history(inner.common_folder)
                self._group(path, [each for each in _children(path) if each != f"{path}/.git"])
            elif root and caches.is_output_folder(path):
                outputs.append(path)
            else:
                waiting += _children(path)
        return found, outputs

    def _not_in_git(
        self, root: str, paths: list[str], found: list[str], outputs: list[str]
    ) -> list[str]:
        from builder_core.undo import asking

        specs = [f":(literal){path}" for path in paths] if len(paths) <= _MAX_SPECS else []
        # git cannot tell whether a file has changed when it is told to skip it.
        listed = asking.rows(root, "ls-files", "-z", "-v", "--", *specs)
        tracked = {os.path.join(root, row[2:]) for row in listed if row[0] == "H"}
        changed = asking.status(root, specs) if tracked else {}
        clean = tracked - {os.path.join(root, name) for name in changed}
        while outputs:
            made = _ignored(root, outputs)
            own = [each for path in outputs if path not in made for each in _children(path)]
            more, outputs = self._walk(own, root)
            found += more
        found = [path for path in found if path not in clean]
        doubtful = [
            path
            for path in found
            if caches.is_output_file(path) or any(map(caches.is_output_folder, _above(path, root)))
        ]
        made = _ignored(root, doubtful)
        return [path for path in found if path not in made]


def _children(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in os.listdir(folder)]


def _worktree(path: str) -> repository.Repository | None:
    found = repository.find(path) if os.path.lexists(os.path.join(path, ".git")) else None
    is_whole = found and found.root == path and os.path.isfile(f"{found.git_folder}/HEAD")
    return found if is_whole else None


def _ignored(root: str, paths: list[str]) -> set[str]:
    from builder_core.undo import asking

    if not paths:
        return set()
    names = "".join(f"{path}\0" for path in paths)
    return set(
        asking.ask(root, "check-ignore", "-z", "--stdin", stdin=names, fine=(0, 1)).split("\0")
    )
