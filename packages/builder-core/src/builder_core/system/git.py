"""The one way to run git."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.system import process
from builder_core.text.quoting import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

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
_NO_QUESTIONS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}


def environment(*, in_hook: bool = False) -> dict[str, str]:
    """`in_hook` keeps git's variables: `commit -a` and `commit PATH` have their own index."""
    return {
        name: value
        for name, value in os.environ.items()
        if (in_hook or name in SETTINGS or name not in LOCAL_VARIABLES)
        and not (name.startswith("GIT_") and name.endswith("_PATHSPECS"))
    }


def leave_hook() -> None:
    """From here, this process and its children can run git on any repository."""
    for name in os.environ.keys() - environment().keys():
        del os.environ[name]


def command(folder: str, *words: str) -> list[str]:
    return ["git", "-C", folder, "--no-optional-locks", "-c", "core.fsmonitor=false", *words]


def _has_terminal() -> bool:
    """A process in the background stops when it reads the terminal."""
    for descriptor in (0, 2):
        try:
            return os.tcgetpgrp(descriptor) == os.getpgrp()
        except OSError:
            continue
    return False


def run_all(
    folder: str,
    calls: Sequence[Sequence[str]],
    seconds: float = 5,
    *,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    in_hook: bool = False,
    asks: bool = False,
) -> list[process.Result]:
    """Run the calls side by side. `env` adds variables.

    Set `asks` for a call that can need a password: one that reaches a remote, signs or runs a hook.
    It can then ask where the person is at a terminal. Elsewhere, its question fails at once.
    """
    mode = process.QUICK if not asks else process.TERMINAL if _has_terminal() else process.APART
    questions = {} if mode == process.TERMINAL else _NO_QUESTIONS
    variables = {**environment(in_hook=in_hook), **questions, **(env or {})}
    variables["PATH"] = os.pathsep.join(process.folders(variables))  # git starts ssh and gpg
    commands = [command(folder, *words) for words in calls]
    return process.run_all(commands, seconds, variables, stdin=stdin, mode=mode)


def run(folder: str, *words: str, seconds: float = 5, **options: Any) -> process.Result:
    return run_all(folder, [words], seconds, **options)[0]


def outputs(
    folder: str,
    calls: Sequence[Sequence[str]],
    seconds: float,
    *,
    fine: tuple[int, ...] = (0,),
    **options: Any,
) -> list[str]:
    """Each call must end with one of the `fine` codes."""
    results = run_all(folder, calls, seconds, **options)
    for words, result in zip(calls, results):
        if result.code not in fine:
            verb = next(word for word in words if word[0] != "-" and "=" not in word)
            raise BuilderError(
                f"`git {verb}` failed in {folder}: {one_line(result.err, 2000).rstrip('.')}.",
                "Run `git status` there, and correct what it reports.",
            )
    return [result.out for result in results]


def output(folder: str, *words: str, seconds: float = 5, **options: Any) -> str:
    return outputs(folder, [words], seconds, **options)[0]


def commit(folder: str, name: str, **options: Any) -> str | None:
    """The id of the commit that a name gives."""
    words = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
    found = run(folder, *words, **options).out.strip()
    return found if found.isalnum() else None  # git also prints for a range, and for ^NAME


def commit_tree(folder: str, tree: str) -> str:
    """A commit for builder's own use. It needs neither the person's name nor their key."""
    author = ("-c", "user.name=builder", "-c", "user.email=builder@example.invalid")
    return output(folder, *author, "commit-tree", "--no-gpg-sign", "-m-", tree).strip()
