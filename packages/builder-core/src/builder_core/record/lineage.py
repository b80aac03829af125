"""A branch's past, from git's reflogs: its names, and the work that it took from its parent.

git moves a branch's reflog when it renames the branch, and logs each switch. So the reflogs have
each fact, and builder writes nothing in .git. They count in whole seconds.
"""

from __future__ import annotations

import bisect

from builder_core.record import reflog
from builder_core.system.repository import Repository

FOREVER = float("inf")
_RENAMED = "Branch: renamed refs/heads/"
_CREATED = "branch: Created from "
_SWITCHED = "checkout: moving from "
#: A record is "just before" a new branch for this long.
_FOLLOW_SECONDS = 24 * 3600
#: From `git branch` to `git switch`.
_SWITCH_SECONDS = 60


class _Stay:
    """The time on one branch from the last commit or switch there, to the switch away."""

    def __init__(self, branch: str, start: float, second: int, target: str) -> None:
        self.branch, self.target, self.second = branch, target, second
        self.start, self.end = max(start, second - _FOLLOW_SECONDS), second + 1.0
        #: Whether a commit on the target came before the next switch.
        self.led_to_commit = False


def _stays(repo: Repository) -> list[_Stay]:
    stays: list[_Stay] = []
    start = 0.0
    for second, message in reflog.of_head(repo):
        if message.startswith(_SWITCHED):
            source, _, target = message[len(_SWITCHED) :].partition(" to ")
            if source != target:
                stays.append(_Stay(source, start, second, target))
                start = second
        elif reflog.is_authoring(message):
            start = second
            if stays:
                stays[-1].led_to_commit = True
    return stays


class Lineage:
    def __init__(self, repo: Repository, branch: str) -> None:
        self._repo, self._branch = repo, branch
        self._read: list[_Stay] | None = None
        #: The stays on this branch that led to a commit on another one, and the end of each.
        self._left: list[_Stay] | None = None
        self._ends: list[float] = []
        self._children: dict[str, Lineage] = {}
        moves = reflog.of_branch(repo, branch)
        self.has_log = bool(moves)
        #: Each name, and from when to when it meant this branch. The oldest first.
        self.spans: list[tuple[str, float, float]] = []
        start, source = 0.0, ""
        for second, message in moves:
            if message.startswith(_RENAMED):
                self.spans.append((message[len(_RENAMED) :].partition(" ")[0], start, second + 1.0))
                start = float(second)
            elif message.startswith(_CREATED):
                self.spans, start, source = [], float(second), message[len(_CREATED) :]
        self.spans.append((branch, start, FOREVER))
        #: False for the first branch of a repository, and for the copy of a remote's branch.
        self.is_made_here = bool(source) and not source.endswith(f"/{self.spans[0][0]}")

    def _stays(self) -> list[_Stay]:
        if self._read is None:
            self._read = _stays(self._repo)
        return self._read

    def _began_with(self, stay: _Stay) -> bool:
        name, born, _ = self.spans[0]
        return stay.target == name and 0 <= stay.second - born <= _SWITCH_SECONDS

    def taken(self) -> tuple[str, float, float] | None:
        """The parent's name, and from when to when its records belong to this branch."""
        stay = next(filter(self._began_with, self._stays()), None) if self.is_made_here else None
        return (stay.branch, stay.start, stay.end) if stay else None

    def gave_away(self, at: float) -> bool:
        """Whether a new branch took the records of that moment from this trunk, and committed."""
        if self.is_made_here:  # a branch keeps its record when another one is stacked on it
            return False
        if self._left is None:
            left = (s for s in self._stays() if s.branch == self._branch and s.led_to_commit)
            self._left = sorted(left, key=lambda stay: stay.end)
            self._ends = [stay.end for stay in self._left]
        number = bisect.bisect_right(self._ends, at)
        if number == len(self._left) or at < (stay := self._left[number]).start:
            return False
        if stay.target not in self._children:
            self._children[stay.target] = Lineage(self._repo, stay.target)
        child = self._children[stay.target]
        is_gone = not child.has_log or child.spans[0][1] > stay.second
        return is_gone or (child.is_made_here and child._began_with(stay))
