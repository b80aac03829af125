"""One checkout as a clean reads it, and one thing in it that a removal would lose."""

from __future__ import annotations

import os
from typing import NamedTuple

from builder_core.basics import git
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line
from builder_core.habits.tickets.start_worktree import SECONDS


class Loss(NamedTuple):
    kind: str
    what: str


class Checkout(NamedTuple):
    """git gets both folders by name, because the worktree or its .git file can be gone."""

    root: str
    git_folder: str

    def ask(self, *words: str) -> str:
        root = self.root if os.path.isdir(self.root) else self.git_folder
        places = (f"--git-dir={self.git_folder}", f"--work-tree={root}")
        result = git.run(root, *places, *words, seconds=SECONDS)
        # git only warns about a folder that it cannot read, and leaves it out.
        if result.code != 0 or "could not open directory" in result.err:
            raise BuilderError(
                f"`git {words[0]}` cannot read {self.root}: {one_line(result.err).rstrip('.')}.",
                "Nothing was removed. Correct that, then try again.",
            )
        return result.out

    def rows(self, command: str, *words: str) -> list[str]:
        return [row for row in self.ask(command, "-z", *words).split("\0") if row]
