"""Make a ticket's branch and worktree, from wherever a killed command left them."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from builder_core.errors import BuilderError
from builder_core.system import files, git, locks, repository
from builder_core.system.repository import Repository
from builder_core.tickets import claims
from builder_core.tickets.claims import Ticket
from builder_core.tickets.commits import commit_of

#: A checkout or a removal of a large tree takes minutes.
SECONDS = 900
_HOLDER = "another ticket start or clean, or the git process of a killed one"


@contextmanager
def held(repo: Repository) -> Iterator[None]:
    """One start or clean at a time. git inherits the lock, since it outlives a killed command."""
    # The guard locks the folder of the claims itself, and must never wait for a checkout.
    place = os.path.dirname(claims.folder(repo)), "tickets.lock"
    with ExitStack() as stack:
        try:
            stack.enter_context(locks.held(*place, seconds=1, shared_with_children=True))
        except TimeoutError:
            fix = f"If none runs, delete {os.path.join(*place)} and try again."
            print(f"Waiting for {_HOLDER}. {fix}", file=sys.stderr)
            try:
                stack.enter_context(locks.held(*place, seconds=SECONDS, shared_with_children=True))
            except TimeoutError:
                raise BuilderError(f"The wait for {_HOLDER} took over {SECONDS} s.", fix) from None
        yield


def change(folder: str, *words: str) -> None:
    """A change to a ref runs hooks, and a checkout runs filters. Each can need a password."""
    git.output(folder, *words, seconds=SECONDS, asks=True)


def tip(ticket: Ticket) -> str | None:
    return commit_of(ticket.repo.id, f"refs/heads/{ticket.branch}")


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


def is_there(ticket: Ticket) -> bool:
    return os.path.isfile(os.path.join(ticket.worktree, ".git"))


def main_checkout(ticket: Ticket) -> str | None:
    """None for a bare repository."""
    repo = ticket.repo
    if repo.git_folder == repo.common_folder:
        return repo.root
    if repo.id != repo.common_folder:
        return repo.id
    named = git.run(repo.id, "config", "core.worktree").out.rstrip("\n")  # a submodule has it
    return os.path.realpath(os.path.join(repo.id, named)) if named else None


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
        change(ticket.worktree, "symbolic-ref", "HEAD", f"refs/heads/{ticket.branch}")
        change(ticket.worktree, "read-tree", "HEAD")
        # It fails for each file that is there already.
        git.run(ticket.worktree, "checkout-index", "-aqu", seconds=SECONDS, asks=True)
        files.remove(os.path.join(place, "locked"))


def ensure(ticket: Ticket) -> None:
    shared = ticket.repo.id
    if tip(ticket) is None:
        change(shared, "branch", "--no-track", ticket.branch, ticket.base)
    place = registration(ticket)
    if place and is_there(ticket):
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
        change(ticket.worktree, "checkout-index", "--all", "-u")
        return
    again = ["--force", "--force"] if place else []
    change(shared, "worktree", "add", "--quiet", *again, ticket.worktree, ticket.branch)
