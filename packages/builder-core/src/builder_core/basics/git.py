"""Ask git a question. No call here writes to the repository or runs a repository's program."""

from __future__ import annotations

import os

from builder_core.basics import spawn
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line

#: A git hook sets these, and they would point each call at that hook's repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def run(folder: str, *words: str, seconds: float = 5) -> spawn.Result:
    env = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    command = ["git", "-C", folder, "--no-optional-locks", "-c", "core.fsmonitor=false", *words]
    return spawn.run(command, seconds, env, max_bytes=256_000_000)


def output(folder: str, *words: str, seconds: float = 5) -> str:
    result = run(folder, *words, seconds=seconds)
    if result.code != 0:
        raise BuilderError(
            f"`git {words[0]}` failed in {folder}: {one_line(result.err).rstrip('.')}.",
            "Run `git status` there, and correct what it reports.",
        )
    return result.out
