"""How the gates run git: inside a hook's own repository, or clear of it."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.system import git, process
from builder_core.text.quoting import one_line

_SECONDS = 120
_MAX_BYTES = 256_000_000


def leave_hook() -> None:
    """From here, this process and its children can run git on any repository."""
    for name in git.LOCAL_VARIABLES:
        os.environ.pop(name, None)


class Git:
    def __init__(self, folder: str, *, in_hook: bool = False) -> None:
        """`in_hook` keeps git's variables: `commit -a` and `commit PATH` have their own index."""
        self.folder = folder
        self._env = {
            name: value
            for name, value in os.environ.items()
            if (in_hook or name not in git.LOCAL_VARIABLES) and not name.endswith("_PATHSPECS")
        }

    def run(self, *calls: list[str]) -> list[process.Result]:
        """Run the calls side by side."""
        start = ["git", "-C", self.folder, "--no-optional-locks", "--literal-pathspecs"]
        return process.run_all(
            [[*start, *words] for words in calls], _SECONDS, self._env, _MAX_BYTES
        )

    def outputs(self, *calls: list[str], fine: tuple[int, ...] = (0,)) -> list[str]:
        results = self.run(*calls)
        for words, result in zip(calls, results):
            if result.code not in fine:
                raise BuilderError(
                    f"`git {words[0]}` failed in {self.folder}: "
                    f"{one_line(result.err, 2000).rstrip('.')}.",
                    "Correct that, then try again.",
                )
        return [result.out for result in results]

    def output(self, *words: str) -> str:
        return self.outputs(list(words))[0]

    def found(self, *words: str) -> str:
        """The output of a command that exits 1 when it finds nothing."""
        return self.outputs(list(words), fine=(0, 1))[0]

    def commit(self, name: str) -> str | None:
        words = ["rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}"]
        return self.run(words)[0].out.strip() or None
