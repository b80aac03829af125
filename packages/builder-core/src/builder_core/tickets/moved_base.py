"""Where a ticket's own commits begin, after its branch took in newer commits of other people."""

from __future__ import annotations

import copy

from builder_core.errors import BuilderError
from builder_core.system import git
from builder_core.text import payload
from builder_core.tickets.claims import Ticket
from builder_core.tickets.commits import SECONDS, commit_of, is_ancestor

_DEFAULT_BRANCHES = ("main", "master", "HEAD")


def _branch_name(ref: str) -> str:
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]


def branch(ticket: Ticket) -> str | None:
    """The name of the base branch. None if the base is no branch, or is gone."""
    full = payload.text(ticket.fields, "base_full_name")
    is_branch = full.startswith(("refs/heads/", "refs/remotes/"))
    return _branch_name(full) if is_branch and commit_of(ticket.worktree, full) else None


def _shared_tips(ticket: Ticket) -> list[str]:
    """The base branch and the default branches, here and on each remote, and their upstreams."""
    names = (_branch_name(payload.text(ticket.fields, "base_full_name")), *_DEFAULT_BRANCHES)
    words = ("for-each-ref", "--format=%(refname) %(upstream)", "refs/heads", "refs/remotes")
    listing = git.output(ticket.repo.id, *words, seconds=SECONDS)
    upstreams = dict(row.split(" ") for row in listing.splitlines())
    named = [ref for ref in upstreams if _branch_name(ref) in names]
    return named + [upstreams[ref] for ref in named if upstreams[ref] in upstreams]


def named(ticket: Ticket, name: str) -> Ticket:
    """Note the commit that the branch is on now. The ticket that this returns is not saved."""
    commit = commit_of(ticket.worktree, name)
    words = ("merge-base", commit or "", "HEAD")
    fork = git.run(ticket.worktree, *words, seconds=SECONDS).out.strip()
    if not fork:
        raise BuilderError(
            f"The base {name!r} is no commit that shares history with this branch.",
            "Give the branch or the commit that you rebased on.",
            wrong_call=True,
        )
    return Ticket(ticket.repo, ticket.path, {**ticket.fields, "rebased_on": fork})


def of_tip(ticket: Ticket, root: str, tip: str) -> str:
    given = payload.text(ticket.fields, "rebased_on")
    held = (base for base in (given, ticket.base) if base and is_ancestor(root, base, tip))
    known = next(held, None)
    words = ("merge-base", "--all", tip, *_shared_tips(ticket))
    forks = git.run(root, *words, seconds=SECONDS).out.split()
    newer = (fork for fork in forks if known is None or is_ancestor(root, known, fork))
    return next(newer, known or ticket.base)


def followed(ticket: Ticket) -> Ticket:
    """The ticket with the base that its branch has now.

    A save keeps the recorded base, because a clean takes all below that as safe to drop.
    """
    moved = copy.copy(ticket)
    moved.base = of_tip(ticket, ticket.worktree, "HEAD")
    return moved
