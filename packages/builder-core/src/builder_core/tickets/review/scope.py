"""The commits that a review reads: those of a ticket, or those of any branch above a base."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.text import payload
from builder_core.tickets import claims, moved_base, names
from builder_core.tickets.claims import Ticket


def find(cwd: str, base: str | None) -> Ticket:
    """With its base as of now. Outside a ticket, a stand-in that is never saved."""
    repo = claims.repository_at(cwd)
    if ticket := claims.of_worktree(repo):
        return moved_base.followed(ticket if base is None else moved_base.named(ticket, base))
    if base is None:
        raise BuilderError(
            "This is no ticket's worktree.",
            "To review this branch, name the one that it starts from, with `--base REF`.",
        )
    branch = repo.branch()
    if branch is None:
        raise BuilderError("A review's receipt needs a branch.", "Run `git switch -c NAME`.")
    path = os.path.join(claims.folder(repo), f"branch.{names.key(branch)}.json")
    fields = {"id": branch, "branch": branch, "worktree": repo.root}
    found = moved_base.named(Ticket(repo, path, fields), base)
    found.base = payload.text(found.fields, "rebased_on")
    return found


def is_claimed(ticket: Ticket) -> bool:
    return os.path.isfile(ticket.path)
