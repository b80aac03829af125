"""The names that a ticket's id gives to its claim, its branch and its worktree."""

from __future__ import annotations

import os
import unicodedata

from builder_core.errors import BuilderError
from builder_core.system.repository import Repository
from builder_core.tickets import claims

_MAX_ID, _MAX_NAME = 200, 48


def checked(id: str) -> str:
    if not id.strip() or len(id) > _MAX_ID or not id.isprintable():
        raise BuilderError(
            f"A ticket's id must be one line of 1 to {_MAX_ID} printable characters.",
            "Give the id that your tracker uses, such as 42 or SHOP-7.",
            wrong_call=True,
        )
    return id.strip()


def _name(id: str) -> str:
    """Safe in a ref and in a path. An id that must change gains a digest, so no two share one."""
    id = unicodedata.normalize("NFKD", id.strip())
    letters = (c for c in id if not unicodedata.combining(c))
    words = "".join(c if c.isascii() and c.isalnum() else " " for c in letters).split()
    slug = "-".join(words)[:_MAX_NAME].rstrip("-")
    if slug == id:
        return slug
    import hashlib

    digest = hashlib.sha256(id.casefold().encode("utf-8", "replace")).hexdigest()[:8]
    return f"{slug}-{digest}".lstrip("-")


def key(id: str) -> str:
    """The same for each letter case, because many disks do not tell those apart."""
    return _name(id).lower()


def claim_path(repo: Repository, id: str) -> str:
    return os.path.join(claims.folder(repo), f"{key(id)}.json")


def claimed(repo: Repository, id: str) -> claims.Ticket | None:
    path = claim_path(repo, id)
    return next((ticket for ticket in claims.every(repo) if ticket.path == path), None)


def branch(id: str) -> str:
    return f"ticket/{_name(id)}"


def worktree(repo: Repository, id: str) -> str:
    beside = claims.of_worktree(repo)
    if beside and not os.path.isdir(os.path.join(repo.id, ".git")):  # a submodule, or a bare one
        return os.path.join(os.path.dirname(beside.worktree), _name(id))
    main = repo.root if repo.git_folder == repo.common_folder else repo.id
    return os.path.join(os.path.realpath(f"{main}-tickets"), _name(id))
