"""Ask git a question. No call here writes to the repository."""

from __future__ import annotations

import os

from builder_core.basics import spawn
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

#: A git hook sets these, and they would point each call at that hook's repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


def _run_all(folder: str, calls: Sequence[Sequence[str]], seconds: float) -> list[spawn.Result]:
    start = ["git", "-C", folder, "--no-optional-locks", "-c", "core.fsmonitor=false"]
    return spawn.run_all([[*start, *words] for words in calls], seconds, environment(), 256_000_000)


def run(folder: str, *words: str, seconds: float = 5) -> spawn.Result:
    return _run_all(folder, [words], seconds)[0]


def outputs(folder: str, calls: Sequence[Sequence[str]], seconds: float) -> list[str]:
    """Run the calls side by side. Each must succeed."""
    results = _run_all(folder, calls, seconds)
    for words, result in zip(calls, results):
        if result.code != 0:
            raise BuilderError(
                f"`git {words[0]}` failed in {folder}: {one_line(result.err).rstrip('.')}.",
                "Run `git status` there, and correct what it reports.",
            )
    return [result.out for result in results]


def output(folder: str, *words: str, seconds: float = 5) -> str:
    return outputs(folder, [words], seconds)[0]
