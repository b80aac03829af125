"""What git says of a place: its last commits, and the one that wrote a line."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.system import git
from builder_core.system.filters import Filters

_SECONDS = 30
_LOG = (
    *("--literal-pathspecs", "log", "--no-show-signature", "--no-follow", "--ignore-missing"),
    *("-z", "--format=%H%x00%ct%x00%aN%x00%s"),
)


class Commit(NamedTuple):
    id: str
    at: float
    author: str
    subject: str


def _listed(root: str, *words: str) -> list[Commit]:
    fields = iter(git.output(root, *_LOG, *words, seconds=_SECONDS).split("\0"))
    return [Commit(id, float(at or 0), *rest) for id, at, *rest in zip(*[fields] * 4)]


def last(root: str, path: str) -> list[Commit]:
    return _listed(root, "-3", "HEAD", "--", path)


def by_id(root: str, ids: set[str]) -> dict[str, Commit]:
    """Those that git has. An id can come from somebody's file, so it can be any text."""
    plain = [id for id in ids if id.isalnum()]
    return {each.id: each for each in _listed(root, "--no-walk", *plain, "--")} if plain else {}


def blamed(root: str, path: str, line: int | None) -> str:
    """Empty for a line that is not committed, and for no line."""
    if not line:
        return ""
    words = ("blame", "--porcelain", "--no-textconv", f"-L{line},{line}", "--", path)
    id = git.run(root, *Filters(root).off(), *words, seconds=_SECONDS).out.partition(" ")[0]
    return id if id.strip("0") else ""
