"""MERGED
Make a ticket's branch and worktree, from wherever a killed command left them.
One start or clean at a time in a repository.
"""

from __future__ import annotations

import fcntl
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from builder_core.errors import BuilderError
from builder_core.system import files, git, repository
from builder_core.system.repository import Repository
from builder_core.tickets import claims
from builder_core.tickets.claims import Ticket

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


_QUIET_SECONDS = 1
_HOLDER = "another ticket start or clean, or the git process of a killed one"


def _got(lock: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.02)
        else:
            return True
    return False


@contextmanager
def held(repo: Repository) -> Iterator[None]:
    """git outlives a killed command. It inherits the lock, so the next command waits for it."""
    # The guard locks the folder of the claims itself, and must never wait for a checkout.
    place = os.path.dirname(claims.folder(repo))
    files.make_private_folder(place)
    path = os.path.join(place, "tickets.lock")
    lock = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    os.set_inheritable(lock, True)
    git_has_ended = True
    try:
        if not _got(lock, _QUIET_SECONDS):
            fix = f"If none runs, delete {path} and try again."
            print(f"Waiting for {_HOLDER}. {fix}", file=sys.stderr)
            if not _got(lock, SECONDS):
                raise BuilderError(f"The wait for {_HOLDER} took over {SECONDS} s.", fix)
        yield
    except KeyboardInterrupt:
        git_has_ended = False
        raise
    finally:
        if git_has_ended:  # a service that a git hook started has inherited the lock too
            fcntl.flock(lock, fcntl.LOCK_UN)
        os.close(lock)
