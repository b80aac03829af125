"""Make a ticket's branch and worktree, from wherever a killed command left them."""

from __future__ import annotations

import os

from builder_core.basics import files, git, repository
from builder_core.basics.errors import BuilderError
from builder_core.habits.tickets.claims import Ticket

#: A checkout or a removal of a large tree takes minutes.
SECONDS = 900


def commit(folder: str, name: str) -> str | None:
    words = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
    result = git.run(folder, *words, seconds=30)
    # For ^NAME, git prints ^ID.
    return result.out.strip() if result.code == 0 and result.out.strip().isalnum() else None


def tip(ticket: Ticket) -> str | None:
    return commit(ticket.repo.id, f"refs/heads/{ticket.branch}")


def registration(ticket: Ticket) -> str | None:
    """The folder in which git keeps this worktree's HEAD and index."""
    top = os.path.join(ticket.repo.common_folder, "worktrees")
    for place in (os.path.join(top, name) for name in files.names(top)):
        pointer = os.path.join(place, "gitdir")
        if os.path.isfile(pointer):
            mark = os.path.join(place, files.read(pointer).rstrip("\n"))
            if os.path.realpath(os.path.dirname(mark)) == ticket.worktree:
                return place
    return None


def checkouts(ticket: Ticket) -> list[str]:
    """Each folder that has the ticket's branch checked out."""
    listing = git.output(ticket.repo.id, "worktree", "list", "--porcelain", seconds=60)
    entries = (entry.split("\n") for entry in listing.split("\n\n"))
    wanted = f"branch refs/heads/{ticket.branch}"
    return [
        os.path.realpath(first.removeprefix("worktree "))
        for first, *rest in entries
        if wanted in rest
    ]


def moved_to(ticket: Ticket) -> str | None:
    """The worktree's new folder, after `git worktree move` or `git worktree repair`."""
    if registration(ticket) is None:
        for folder in checkouts(ticket):
            found = repository.find(folder)
            if found and found.root == folder and found.git_folder != found.common_folder:
                return folder
    return None


def finish_checkout(ticket: Ticket, place: str) -> None:
    """git writes the index last. Add the files that are missing, and overwrite none."""
    if not os.path.exists(os.path.join(place, "index")):
        files.remove(os.path.join(place, "index.lock"))
        git.output(ticket.worktree, "symbolic-ref", "HEAD", f"refs/heads/{ticket.branch}")
        git.output(ticket.worktree, "read-tree", "HEAD", seconds=SECONDS)
        # It fails for each file that is there already.
        git.run(ticket.worktree, "checkout-index", "--all", "--quiet", "-u", seconds=SECONDS)
        files.remove(os.path.join(place, "locked"))


def ensure(ticket: Ticket) -> None:
    shared = ticket.repo.id
    if tip(ticket) is None:
        git.output(shared, "branch", "--no-track", ticket.branch, ticket.base, seconds=30)
    place = registration(ticket)
    if place and os.path.isfile(os.path.join(ticket.worktree, ".git")):
        finish_checkout(ticket, place)
        return
    if files.names(ticket.worktree):
        raise BuilderError(
            f"{ticket.worktree} holds files, and is no worktree of this repository.",
            "Run `git worktree repair`, or move that folder aside. Then run this command again.",
        )
    if place and os.path.exists(os.path.join(place, "index")):
        # Its folder was deleted by hand. The registration still has the head and the staged work.
        files.write(os.path.join(ticket.worktree, ".git"), f"gitdir: {place}\n", 0o644)
        git.output(ticket.worktree, "checkout-index", "--all", "-u", seconds=SECONDS)
        return
    again = ["--force", "--force"] if place else []
    words = ("worktree", "add", "--quiet", *again, ticket.worktree, ticket.branch)
    git.output(shared, *words, seconds=SECONDS)
