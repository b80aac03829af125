"""The line of work that a folder is on: a branch of a repository, under each name that it had."""

from __future__ import annotations

import os

from builder_core.record import reflog
from builder_core.system import repository

_RENAMED = "Branch: renamed refs/heads/"
_FOREVER = float("inf")


class Line:
    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self.found = repository.find(cwd)
        #: Outside a repository, the folder stands in for one.
        self.repository = self.found.id if self.found else os.path.realpath(cwd)
        self.branch = self.found.branch() if self.found else None
        #: The topic of a new record. A branch name holds no space, so the two forms cannot meet.
        self.name = self.branch or (f"detached {self.found.root}" if self.found else "")

    def spans(self) -> list[tuple[str, float, float]]:
        """Each name, and from when to when it meant this line.

        git moves a branch's reflog when it renames the branch, and starts a new one when a name
        is used again. So the reflog has both facts, and builder writes nothing in .git.
        """
        moves = reflog.of_branch(self.found, self.branch) if self.found and self.branch else []
        spans, start = [], 0.0
        for number, (second, message) in enumerate(moves):
            if message.startswith(_RENAMED):
                spans.append((message[len(_RENAMED) :].partition(" ")[0], start, second + 1.0))
                start = float(second)
            elif number == 0 and message.startswith("branch: Created"):
                start = float(second)
        return [*spans, (self.name, start, _FOREVER)]
