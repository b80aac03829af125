"""One writer for each ticket: the first agent session that changes its worktree."""

from __future__ import annotations

import os

from builder_core.guards.reading import Write
from builder_core.system import repository
from builder_core.text.quoting import one_line
from builder_core.tickets import claims
from builder_core.tickets.claims import Ticket


def other_live_writer(ticket: Ticket, caller: tuple[str, str]) -> tuple[str, str] | None:
    """A session whose state builder cannot see counts as live."""
    writer = ticket.writer()
    if writer is None or writer == caller:
        return None
    from builder_core.presence import sessions as presence

    known = (each for each in presence.known() if (each.harness, each.id) == writer)
    return writer if any(each.is_live is not False for each in known) else None


def _take(ticket: Ticket, caller: tuple[str, str]) -> tuple[str, str] | None:
    """Become the writer, unless a live one is there. Of two that try at once, one wins."""
    if ticket.writer() == caller:
        return None
    from builder_core.system import files, locks

    with locks.held(os.path.dirname(ticket.path)):
        other = other_live_writer(ticket, caller)
        if other is None:
            files.write(ticket.writer_path, " ".join(caller) + "\n")
    return other


def first_refusal(writes: list[Write], cwd: str, caller: tuple[str, str] | None) -> str | None:
    found = (refusal(each.path, cwd, caller, commits_on=each.commits_on) for each in writes)
    return next(filter(None, found), None)


def refusal(
    path: str, cwd: str, caller: tuple[str, str] | None, *, commits_on: str | None = None
) -> str | None:
    """Why a session in `cwd` must not write at `path`. `commits_on` is set for a commit."""
    target = repository.find(path)
    if target is None or not os.path.isdir(claims.folder(target)):
        return None
    home = repository.find(cwd)
    own = claims.of_worktree(home) if home and home.common_folder == target.common_folder else None
    if own and target.root != own.worktree:
        return (
            f"This session works on ticket {one_line(own.id)}, and the call writes in another "
            f"checkout, {target.root}. Write only in {own.worktree}."
        )
    ticket = claims.of_worktree(target)
    if ticket is None:
        return None
    other = _take(ticket, caller) if caller else None
    if other:
        return (
            f"Ticket {one_line(ticket.id)} has a live writer: {' session '.join(other)}. Only read "
            "here, and tell the person. When that session ends, the next one to write takes over."
        )
    branch = None if commits_on is None else commits_on or target.branch() or "a detached head"
    if branch not in (None, ticket.branch):
        return (
            f"This commit would go on {branch}, and ticket {one_line(ticket.id)} is on "
            f"{ticket.branch}. First run `git switch {ticket.branch}`."
        )
    return None
