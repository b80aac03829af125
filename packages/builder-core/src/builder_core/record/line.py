"""The line of work that a folder is on: a branch of a repository, under each name that it had."""

from __future__ import annotations

import os

from builder_core.record.lineage import FOREVER, Lineage
from builder_core.system import origin, repository


class Line:
    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self.found = repository.find(cwd)
        #: Outside a repository, the folder stands in for one.
        self.repository = self.found.id if self.found else os.path.realpath(cwd)
        self.branch = self.found.branch() if self.found else None
        #: The topic of a new record. A branch name holds no space, so the two forms cannot meet.
        self.name = self.branch or (f"detached {self.found.root}" if self.found else "")
        self._lineages: dict[str, Lineage | None] = {}

    def lineage(self, folder: str) -> Lineage | None:
        """The past of this branch in one folder of the repository. None if it is not on this line.

        Two clones that each made a branch of one name are not on one line.
        """
        if folder not in self._lineages:
            self._lineages[folder] = self._lineage(folder)
        return self._lineages[folder]

    def _lineage(self, folder: str) -> Lineage | None:
        if not self.found or not self.branch:
            return None
        if folder == self.repository:
            return Lineage(self.found, self.branch)
        own, clone = Lineage(self.found, self.branch), origin.at(folder)
        theirs = Lineage(clone, self.branch) if clone else None
        if theirs and theirs.has_log:
            return None if theirs.is_made_here and own.is_made_here else theirs
        if not own.is_made_here:  # the branch is older than this folder's copy of it
            own.spans[0] = (own.spans[0][0], 0.0, own.spans[0][2])
        return own

    def spans(self, folder: str = "") -> list[tuple[str, float, float]]:
        """Each name, and from when to when it meant this line in a folder. Default: this one."""
        folder = folder or self.repository
        if lineage := self.lineage(folder):
            return lineage.spans
        return [(self.name, 0.0, FOREVER)] if folder == self.repository else []
