"""Remove a ticket's worktree, branch and claim, if that loses nothing."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.guards import permit
from builder_core.ledger import records, store
from builder_core.system import files, process_table
from builder_core.tickets import claims, names, owners, remote_claim, scripts, window, worktree
from builder_core.tickets.claims import Ticket
from builder_core.tickets.clean import history, merged
from builder_core.tickets.clean.copies import Copies
from builder_core.tickets.clean.files import losses
from builder_core.tickets.clean.history import Checkout, Loss

#: The state from the last check until the claim is gone.
CLEANING = "cleaning"
_CLOSE_SECONDS = 15


class Outcome(NamedTuple):
    ticket: Ticket
    #: The branch's last commit. None if the branch was gone already.
    tip: str | None
    #: The branches on which its work counts as merged.
    onto: list[str]
    #: With any of these, nothing was removed.
    losses: list[Loss]
    #: That a window was closed, or why no teardown command ran.
    note: str | None = None


def _workers(folder: str) -> Iterator[Loss]:
    known = process_table.folders()
    if known is None:
        yield Loss("process", "unknown, because this system does not list its processes")
    for pid, cwd in sorted((known or {}).items()):
        if pid != os.getpid() and (cwd + os.sep).startswith(folder + os.sep):
            process = process_table.one(pid)
            if process:
                yield Loss("process", f"{pid} ({process.name}) in {cwd}")


def _in_worktree(ticket: Ticket, onto: list[str]) -> Iterator[Loss]:
    place = worktree.registration(ticket)
    if place is None:
        yield from (Loss("unregistered", name) for name in files.names(ticket.worktree))
        return
    if os.path.isfile(os.path.join(ticket.worktree, ".git")):
        if ticket.state == claims.STARTING:
            worktree.finish_checkout(ticket, place)
        with suppress(store.UnavailableError):  # the records then stay, and are listed
            records.collect(ticket.worktree)
    if os.path.exists(os.path.join(place, "locked")) and ticket.state != claims.STARTING:
        yield Loss("locked", ticket.worktree)
    checkout = Checkout(ticket.worktree, place)
    copies = Copies(ticket)
    for loss in losses(checkout, was_begun=ticket.state == CLEANING):
        if loss.kind not in ("ignored", "untracked") or not copies.covers(loss.what):
            yield loss
    yield from history.of_worktree(ticket, checkout, onto)


def _remove_worktree(ticket: Ticket) -> None:
    place, mark = worktree.registration(ticket), os.path.join(ticket.worktree, ".git")
    if place:
        if os.path.isdir(ticket.worktree) and not os.path.lexists(mark):
            files.write(mark, f"gitdir: {place}\n")  # git removes no folder without it
        # builder's check is the stricter one, and git's own refuses each submodule.
        worktree.change(ticket.repo.id, "worktree", "remove", "--force", "--force", ticket.worktree)
    for folder in (ticket.worktree, os.path.dirname(ticket.worktree)):
        with suppress(OSError):  # it is gone, or is not empty
            os.rmdir(folder)


def _remove(ticket: Ticket, tip: str | None) -> None:
    _remove_worktree(ticket)
    if tip and worktree.tip(ticket) == tip:  # else a commit has come since the check
        worktree.change(ticket.repo.id, "branch", "-D", ticket.branch)
    has_worktree = os.path.lexists(ticket.worktree) or worktree.registration(ticket)
    if has_worktree or worktree.tip(ticket):
        raise BuilderError(
            f"{ticket.worktree if has_worktree else ticket.branch} is still there.",
            "The claim stays. Run this command again to see why.",
        )
    remote_claim.release(ticket)
    files.remove(ticket.writer_path)
    files.remove(ticket.path)


def _losses(ticket: Ticket, tip: str | None, onto: list[str]) -> list[Loss]:
    of_branch = history.of_branch(ticket, tip, onto) if tip else ()
    found = [*_in_worktree(ticket, onto), *of_branch, *_workers(ticket.worktree)]
    return list(dict.fromkeys(found))


def _is_left(ticket: Ticket, lost: list[Loss]) -> bool:
    """Whether a teardown can run. It can end a server, and remove that server's files."""
    kinds = {loss.kind for loss in lost}
    has_agent = "process" in kinds and any(owner.live for owner in owners.of(ticket))
    return kinds <= {"process", "ignored"} and not has_agent


def _close_window(ticket: Ticket, lost: list[Loss]) -> bool:
    """An agent takes a moment to end, and starts its last hooks in the worktree."""
    ending = window.close(ticket) if {loss.kind for loss in lost} == {"process"} else []
    others = {loss for loss in lost if loss.what.partition(" ")[0] not in map(str, ending)}
    deadline = time.monotonic() + _CLOSE_SECONDS
    while ending and set(_workers(ticket.worktree)) - others and time.monotonic() < deadline:
        time.sleep(0.1)
    return bool(ending)


def clean(id: str, cwd: str, *, said_yes: bool) -> Outcome:
    repo = claims.repository_at(cwd)
    claims.need_git_write(repo, "ticket clean")
    with worktree.held(repo):
        ticket = names.claimed(repo, id) or claims.find(cwd, names.checked(id))
        os.chdir(repo.id)  # this command can itself run in the worktree
        tip, onto = worktree.tip(ticket), merged.targets(ticket)
        lost, notes = _losses(ticket, tip, onto), []
        if _close_window(ticket, lost):
            notes.append(
                "Its agent was idle, so builder closed the tmux window that it had opened."
            )
            lost = _losses(ticket, tip, onto)
        if _is_left(ticket, lost):
            notes += filter(None, [scripts.tear_down(ticket)])
            lost = _losses(ticket, tip, onto)
        if not lost:
            permit.require(remote_claim.sends_of_release(ticket), ticket.repo.id, said_yes=said_yes)
            _remove(ticket.save(state=CLEANING), tip)
    return Outcome(ticket, tip, onto, lost, "\n".join(notes) or None)
