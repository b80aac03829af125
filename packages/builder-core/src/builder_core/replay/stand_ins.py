"""A repository as it was at a logged call. Today it is on another branch, or it is gone."""

from __future__ import annotations

import os
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from builder_core.guards.classifier.git import remotes
from builder_core.harness.transcripts import ToolCall
from builder_core.system import git, repository

_NO_ORIGIN = "github.com/unknown/unknown"
_ADDRESS = r"(?m)^(?:To|From) ([\w.@:/~+-]{1,300})\r?$"
_BRANCH = r"(?m)^(?:On branch |(?:Switched to (?:a new )?branch|Already on) ')([^\s']{1,200})"


class Clues:
    """What git printed in each folder."""

    def __init__(self) -> None:
        self._origins: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._branches: dict[str, str | None] = {}

    def start(self, folder: str, branch: str | None) -> None:
        self._branches = {folder: branch}

    def note(self, call: ToolCall, folder: str) -> None:
        if call.output and "git " in call.input:
            places = map(remotes.place, re.findall(_ADDRESS, call.output))
            self._origins[folder].update(filter(None, places))
            for name in re.findall(_BRANCH, call.output):
                self._branches[folder] = name

    def branch(self, folder: str) -> str | None:
        return self._branches.get(folder)

    def origin(self, folder: str) -> str:
        seen = self._origins[folder].most_common(1)
        return seen[0][0] if seen else _NO_ORIGIN


class StandIns:
    """Repositories with no files, under `top`, in which the guard can resolve a send."""

    def __init__(self, top: str, clues: Clues) -> None:
        self._top, self._clues = top, clues
        self._empty: dict[str, str] = {}
        self._worktrees: dict[tuple[str, str | None], str] = {}

    def _empty_repository(self, origin: str, branch: str | None) -> str:
        if origin not in self._empty:
            made = self._empty[origin] = tempfile.mkdtemp(dir=self._top)
            git.output(made, "-c", "init.defaultRefFormat=files", "init", "--quiet", "--template=")
            git.output(made, "config", "core.hooksPath", os.devnull)
            git.output(made, "config", "remote.origin.url", f"ssh://{origin}")
            tree = git.output(made, "mktree").strip()
            git.output(made, "update-ref", "refs/heads/main", git.commit_tree(made, tree))
        if branch:
            git.run(self._empty[origin], "update-ref", f"refs/heads/{branch}", "refs/heads/main")
        return f"{self._empty[origin]}/.git"

    def _worktree(self, common: str, branch: str | None) -> str:
        """It shares the refs and settings in `common`, which does not know of it."""
        made = Path(tempfile.mkdtemp(dir=self._top), ".git")
        made.mkdir()
        (made / "commondir").write_bytes(os.fsencode(common))
        (made / "HEAD").write_text(f"ref: refs/heads/{branch}" if branch else "0" * 40, "utf-8")
        return str(made.parent)

    def of(self, folder: str, branch: str | None) -> str:
        """The folder itself, if it needs none. With no branch, a bare push has no destination."""
        branch = branch if branch and branch != "HEAD" and branch.isprintable() else None
        if (folder, branch) not in self._worktrees:
            if not os.path.isdir(folder):
                common = self._empty_repository(self._clues.origin(folder), branch)
            elif branch and (found := repository.find(folder)) and found.branch() != branch:
                common = found.common_folder
            else:
                return folder
            self._worktrees[folder, branch] = self._worktree(common, branch)
        return self._worktrees[folder, branch]
