"""git's log of the moves of a ref. A plain file is read directly, and a reftable through git."""

from __future__ import annotations

import os

from builder_core.system import files
from builder_core.system.repository import Repository

#: The words for a move of HEAD that makes content. A pull or a switch only brings it.
_AUTHORING = ("commit", "cherry-pick", "revert", "am")


def _is_table(repo: Repository) -> bool:
    return os.path.isdir(os.path.join(repo.common_folder, "reftable"))


def _from_table(repo: Repository, ref: str) -> list[tuple[int, str]]:
    from builder_core.system import git

    form = ("--no-show-signature", "--date=unix", "--format=%gd %gs")
    listed = git.run(repo.root, "log", "--walk-reflogs", *form, ref, "--").out
    rows = (row.partition(" ") for row in reversed(listed.split("\n")) if row)
    return [(int(name.rpartition("{")[2][:-1]), message) for name, _, message in rows]


def _head_file(repo: Repository) -> str:
    return os.path.join(repo.git_folder, "logs", "HEAD")


def of_branch(repo: Repository, branch: str) -> list[tuple[int, str]]:
    """The second and the message of each move, oldest first."""
    if _is_table(repo):
        return _from_table(repo, f"refs/heads/{branch}")
    return _from_file(os.path.join(repo.common_folder, "logs/refs/heads", branch))


def of_head(repo: Repository) -> list[tuple[int, str]]:
    """As `of_branch`, for this worktree's HEAD."""
    return _from_table(repo, "HEAD") if _is_table(repo) else _from_file(_head_file(repo))


def is_authoring(message: str) -> bool:
    return message.startswith(_AUTHORING)


def _from_file(path: str) -> list[tuple[int, str]]:
    text = files.read(path) if os.path.isfile(path) else ""
    rows = (row.partition("\t") for row in text.split("\n"))
    moves = ((head.split(" ")[-2:][0], message) for head, _, message in rows)
    return [(int(second), message) for second, message in moves if second.isdecimal()]


def position(repo: Repository) -> int:
    """The end of HEAD's log, to give to `has_authored` later."""
    if _is_table(repo):
        return len(_from_table(repo, "HEAD"))
    return os.path.getsize(_head_file(repo)) if os.path.isfile(_head_file(repo)) else 0


def has_authored(repo: Repository, since: int) -> bool:
    """Whether a commit was made here after that position. With no log, one can have been."""
    if _is_table(repo):
        moves = _from_table(repo, "HEAD")
        return not moves or any(is_authoring(message) for _, message in moves[since:])
    if not os.path.isfile(_head_file(repo)):
        return True
    with open(_head_file(repo), "rb") as file:
        file.seek(since)
        added = file.read()
    return any(f"\t{word}".encode() in added for word in _AUTHORING)
