"""Ask git a question. No call here writes to the repository."""

from __future__ import annotations

import os

from builder_core.basics import spawn
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

#: A git hook sets these, and they would point each call at that hook's repository. They are what
#: `git rev-parse --local-env-vars` lists. The other GIT_ variables are the person's own.
LOCAL_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
#: A person or a CI job gives credentials and safe folders through these.
SETTINGS = ("GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS")


def environment() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if k not in LOCAL_VARIABLES or k in SETTINGS}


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
