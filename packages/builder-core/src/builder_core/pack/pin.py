"""The hold file. A committed one holds each checkout that has it, and another holds the machine."""

from __future__ import annotations

import os
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.pack import upkeep
from builder_core.pack.adoptions import COMMIT_ID
from builder_core.system import files, git
from builder_core.system.repository import Repository

_MAX_BYTES = 10_000


class Hold(NamedTuple):
    revision: str
    path: str
    is_committed: bool


def _is_tracked(root: str) -> bool:
    return bool(git.run(root, "ls-files", "--", upkeep.HOLD).out)


def roots(repo: Repository) -> list[str]:
    """The worktrees whose hold file counts here, with this one first."""
    found = [root for root in upkeep.worktrees(repo) if os.path.lexists(f"{root}/{upkeep.HOLD}")]
    return [root for root in found if root == repo.root or not _is_tracked(root)]


def read(repo: Repository) -> Hold | None:
    root = next(iter(roots(repo)), None)
    if root is None:
        return None
    path = os.path.join(root, upkeep.HOLD)
    is_plain = os.path.isfile(path) and os.path.getsize(path) <= _MAX_BYTES
    lines = (line.partition("#")[0] for line in files.read(path).split("\n")) if is_plain else ()
    revision = " ".join(lines).strip().lower()
    if not COMMIT_ID.fullmatch(revision):
        raise BuilderError(
            f"{path} is malformed: it must hold one full commit id of 40 characters.",
            "Run `builder team hold [REVISION]` to write it again, or `builder team release`.",
        )
    return Hold(revision, path, _is_tracked(root))


def revision(repo: Repository) -> str | None:
    found = read(repo)
    return found.revision if found else None
