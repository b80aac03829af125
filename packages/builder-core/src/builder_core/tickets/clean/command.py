"""`builder ticket clean`: remove a ticket's worktree, branch and claim, if that loses nothing."""

from __future__ import annotations

import argparse
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.guards import permit
from builder_core.ledger import records, store
from builder_core.system import files, process_table
from builder_core.text import payload
from builder_core.text.quoting import one_line, shell_word
from builder_core.tickets import claims, names, owners, remote_claim, scripts, window, worktree
from builder_core.tickets.claims import Ticket
from builder_core.tickets.clean import history, merged
from builder_core.tickets.clean.copies import Copies
from builder_core.tickets.clean.files import losses
from builder_core.tickets.clean.history import Checkout, Loss

#: The state from the last check until the claim is gone.
CLEANING = "cleaning"
_CLOSE_SECONDS = 15
_KEEP_FILES = "Commit and merge each file that you need, or move it out. Delete the others."
_FIXES = {
    **dict.fromkeys(("staged", "modified", "untracked", "ignored"), _KEEP_FILES),
    "record": "Run this command outside the sandbox, so that the records reach the ledger.",
    "unpushed": "Push the commits of each submodule or nested repository.",
    "detached": "Keep a detached commit with `git branch NAME COMMIT`.",
    "in progress": "Finish the git operation, or abort it.",
    "checked out": "Switch that checkout to another branch. If it is the ticket's worktree, "
    "moved, run `builder ticket start` with `--take-over`.",
    "locked": "If the lock has done its job, run `git worktree unlock` on the worktree.",
    "unregistered": "git does not know this folder. Run `git worktree repair` in it, or move it.",
    "process": "End each process, or `cd` out of the worktree. builder ends none of these.",
}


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


def configure(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group().add_argument
    which("id", nargs="?", metavar="ID", help="put it last, after --, if it starts with a dash")
    which("--merged", action="store_true", help="fetch, then clean each ticket that is merged")
    parser.add_argument("--yes", action="store_true", help="allow the send, in your own terminal")
    output.add_json(parser)


def _fixes(outcome: Outcome) -> list[str]:
    ticket = outcome.ticket
    onto = " or ".join(name.split("/", 2)[2] for name in outcome.onto) or ticket.base_ref
    is_shallow = os.path.exists(os.path.join(ticket.repo.common_folder, "shallow"))
    merge = (
        f"Merge the branch into {onto}. If it is merged on the remote, run "
        f"`git fetch{' --unshallow' if is_shallow else ''}`. To put the work aside unmerged, run "
        f"`git branch -m {ticket.branch} NAME`."
    )
    fixes = {**_FIXES, "unmerged": merge}
    found = [fixes[loss.kind] for loss in outcome.losses]
    if _KEEP_FILES in found and not os.path.isdir(ticket.worktree):
        again = f"builder ticket start --take-over --base HEAD -- {shell_word(ticket.id)}"
        found.insert(0, f"The folder is gone. `{again}` brings the staged files back.")
    return list(dict.fromkeys(found))


def _told(outcome: Outcome) -> tuple[dict[str, Any], list[str]]:
    ticket, fixes = outcome.ticket, _fixes(outcome)
    fields = {
        "id": ticket.id,
        "branch": ticket.branch,
        "worktree": ticket.worktree,
        "commit": outcome.tip,
        "commit_cause": None if outcome.tip else "the branch was gone already",
        "cleaned": not outcome.losses,
        "losses": [loss._asdict() for loss in outcome.losses],
        "fixes": fixes,
        "note": outcome.note,
    }
    if outcome.losses:
        lines = [
            f"Nothing was removed. A clean of ticket {ticket.id} ({ticket.worktree}) would lose:",
            *(f"  {kind}: {one_line(what, 1000)}" for kind, what in outcome.losses),
            *fixes,
        ]
    else:
        lines = [f"Ticket {ticket.id} is cleaned. Its worktree, branch and claim are gone."]
        if outcome.tip:
            lines.append(f"{ticket.branch} was at {outcome.tip[:12]}, with no unmerged work.")
    return fields, lines + ([outcome.note] if outcome.note else [])


def _clean_merged(options: argparse.Namespace) -> int:
    repo = claims.repository_at(os.getcwd())
    claims.need_git_write(repo, "ticket clean")
    # A stacked ticket counts as merged into the default branch only when its parent is gone.
    tickets = sorted(claims.every(repo), key=lambda each: payload.text(each.fields, "started"))
    notes = merged.fetch(tickets) if tickets else []
    done, kept, lines = [], [], list(notes)
    for ticket in tickets:
        try:
            if ticket.state != CLEANING and not merged.is_done(ticket):
                kept.append(ticket.id)
                continue
            fields, said = _told(clean(ticket.id, repo.id, said_yes=options.yes))
        except BuilderError as error:
            fields = {"id": ticket.id, "cleaned": False, "error": str(error)}
            said = [f"Ticket {ticket.id} is not cleaned. {error}"]
        done.append(fields)
        lines += said
    lines += [f"Not merged, and so kept: {', '.join(kept)}."] if kept else []
    result = {"tickets": done, "kept": kept, "notes": notes}
    output.report(options, result, "\n".join(lines) or "No tickets.")
    return 0 if all(each["cleaned"] for each in done) and not (notes and kept) else 1


def run(options: argparse.Namespace) -> int:
    if options.merged:
        return _clean_merged(options)
    if options.id is None:
        raise BuilderError("No ticket is named.", "Give its ID, or --merged.", wrong_call=True)
    fields, lines = _told(clean(options.id, os.getcwd(), said_yes=options.yes))
    output.report(options, fields, "\n".join(lines))
    return 0 if fields["cleaned"] else 1
