"""Remove a ticket's worktree, branch and claim, but only when that loses nothing."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from builder_core.basics import files, git, processes
from builder_core.basics.errors import BuilderError
from builder_core.habits.guards import permit
from builder_core.habits.tickets import (
    claims,
    clean_files,
    clean_history,
    clean_merged,
    remote_claim,
    start_lock,
    start_names,
    start_worktree,
)
from builder_core.habits.tickets.claims import Ticket
from builder_core.habits.tickets.clean_checkout import Checkout, Loss
from builder_core.ledger import records, store

#: The state from the last check until the claim is gone.
CLEANING = "cleaning"


class Outcome(NamedTuple):
    ticket: Ticket
    #: The branch's last commit. None if the branch was gone already.
    tip: str | None
    #: The branches on which its work counts as merged.
    onto: list[str]
    #: With any of these, nothing was removed.
    losses: list[Loss]


def _workers(folder: str) -> Iterator[Loss]:
    known = processes.folders()
    if known is None:
        yield Loss("process", "unknown, because this system does not list its processes")
    for pid, cwd in sorted((known or {}).items()):
        if pid != os.getpid() and (cwd + os.sep).startswith(folder + os.sep):
            process = processes.one(pid)
            if process:
                yield Loss("process", f"{pid} ({process.name}) in {cwd}")


def _in_worktree(ticket: Ticket, onto: list[str]) -> Iterator[Loss]:
    place = start_worktree.registration(ticket)
    if place is None:
        yield from (Loss("unregistered", name) for name in files.names(ticket.worktree))
        return
    if os.path.isfile(os.path.join(ticket.worktree, ".git")):
        if ticket.state == claims.STARTING:
            start_worktree.finish_checkout(ticket, place)
        with suppress(store.UnavailableError):  # the records then stay, and are listed
            records.collect(ticket.worktree)
    if os.path.exists(os.path.join(place, "locked")) and ticket.state != claims.STARTING:
        yield Loss("locked", ticket.worktree)
    checkout = Checkout(ticket.worktree, place)
    yield from clean_files.losses(checkout, was_begun=ticket.state == CLEANING)
    yield from clean_history.of_worktree(ticket, checkout, onto)


def _remove_worktree(ticket: Ticket) -> None:
    place, mark = start_worktree.registration(ticket), os.path.join(ticket.worktree, ".git")
    if place:
        if os.path.isdir(ticket.worktree) and not os.path.lexists(mark):
            files.write(mark, f"gitdir: {place}\n")  # git removes no folder without it
        # builder's check is the stricter one, and git's own refuses each submodule.
        words = ("worktree", "remove", "--force", "--force", ticket.worktree)
        git.output(ticket.repo.id, *words, seconds=start_worktree.SECONDS)
    for folder in (ticket.worktree, os.path.dirname(ticket.worktree)):
        with suppress(OSError):  # it is gone, or is not empty
            os.rmdir(folder)


def _remove(ticket: Ticket, tip: str | None) -> None:
    _remove_worktree(ticket)
    if tip and start_worktree.tip(ticket) == tip:  # else a commit has come since the check
        git.output(ticket.repo.id, "branch", "-D", ticket.branch, seconds=60)
    has_worktree = os.path.lexists(ticket.worktree) or start_worktree.registration(ticket)
    if has_worktree or start_worktree.tip(ticket):
        raise BuilderError(
            f"{ticket.worktree if has_worktree else ticket.branch} is still there.",
            "The claim stays. Run this command again to see why.",
        )
    remote_claim.release(ticket)
    files.remove(ticket.writer_path)
    files.remove(ticket.path)


def clean(id: str, cwd: str, *, said_yes: bool) -> Outcome:
    repo = claims.repository_at(cwd)
    claims.need_git_write(repo, "ticket clean")
    with start_lock.held(repo):
        ticket = start_names.claimed(repo, id) or claims.find(cwd, start_names.checked(id))
        os.chdir(repo.id)  # this command can itself run in the worktree
        tip, onto = start_worktree.tip(ticket), clean_merged.targets(ticket)
        losses = [
            *_in_worktree(ticket, onto),
            *(clean_history.of_branch(ticket, tip, onto) if tip else ()),
            *_workers(ticket.worktree),
        ]
        if not losses:
            permit.require(remote_claim.sends_of_release(ticket), cwd, said_yes=said_yes)
            _remove(ticket.save(state=CLEANING), tip)
    return Outcome(ticket, tip, onto, list(dict.fromkeys(losses)))
