"""The gates took a `Git` object. They now take its folder."""

from __future__ import annotations

from builder_core.gates import managed, message, pushed
from builder_core.gates.words import staged as _staged
from builder_core.guards.denylist import DenyList
from builder_core.system import git, process

_SECONDS = 120
_ENV = {"GIT_LITERAL_PATHSPECS": "1"}


class Git:
    def __init__(self, folder: str, *, in_hook: bool = False) -> None:
        self.folder, self._in_hook = folder, in_hook

    def run(self, *calls: list[str]) -> list[process.Result]:
        return git.run_all(self.folder, calls, _SECONDS, env=_ENV, in_hook=self._in_hook)

    def outputs(self, *calls: list[str], fine: tuple[int, ...] = (0,)) -> list[str]:
        return git.outputs(self.folder, calls, _SECONDS, fine=fine, env=_ENV, in_hook=self._in_hook)

    def output(self, *words: str) -> str:
        return self.outputs(list(words))[0]

    def found(self, *words: str) -> str:
        return self.outputs(list(words), fine=(0, 1))[0]

    def commit(self, name: str) -> str | None:
        return git.commit(self.folder, name, seconds=_SECONDS, in_hook=self._in_hook)


def managed_problems(git: Git, commit: str | None = None) -> list[str]:
    return managed.problems(git.folder, commit)


def pushed_problems(git: Git, remote: str, refs: str) -> list[str]:
    return pushed.problems(git.folder, remote, refs)


def as_committed(git: Git, text: str) -> str:
    return message.as_committed(git.folder, text)


def staged(git: Git, words: DenyList, merged: list[str]) -> list[str]:
    return _staged(git.folder, words, merged)
