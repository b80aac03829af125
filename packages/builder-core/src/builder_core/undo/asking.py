"""Questions to git that write nothing, and that run no filter and no hook."""

from __future__ import annotations

from builder_core.system import deadline, git
from builder_core.system.filters import Filters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_SECONDS = 8
_ENV = {"LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1"}
_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all")


def ask(folder: str, *words: str, stdin: str = "", fine: tuple[int, ...] = (0,)) -> str:
    seconds = deadline.left(_SECONDS)
    return git.output(folder, *words, seconds=seconds, env=_ENV, stdin=stdin, fine=fine)


def rows(folder: str, *words: str) -> list[str]:
    return ask(folder, *words).split("\0")[:-1]


def status(folder: str, specs: Sequence[str] = (), *, others: bool = False) -> dict[str, str]:
    """git's two letters for each changed file, by its path from the top of the worktree."""
    shown = ("-uall", "--ignored=matching") if others else ("-uno",)
    found = rows(folder, *Filters(folder).off(), *_STATUS, *shown, "--", *specs)
    return {row[3:]: row[:2] for row in reversed(found)}


def has_own_staged(state: str) -> bool:
    """Whether the index holds content that is neither in HEAD nor in the worktree."""
    return state[0] in "AMT" and state[1] in "MTD"
