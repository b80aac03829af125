"""`builder ticket clean`: say what went, or what would be lost and how to keep it."""

from __future__ import annotations

import argparse
import os
from typing import Any

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.text.quoting import one_line, shell_word
from builder_core.tickets import claims
from builder_core.tickets.clean import merged, removal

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


def configure(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group().add_argument
    which("id", nargs="?", metavar="ID", help="put it last, after --, if it starts with a dash")
    which("--merged", action="store_true", help="fetch, then clean each ticket that is merged")
    parser.add_argument("--yes", action="store_true", help="allow the send, in your own terminal")
    output.add_json(parser)


def _fixes(outcome: removal.Outcome) -> list[str]:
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


def _told(outcome: removal.Outcome) -> tuple[dict[str, Any], list[str]]:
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
    tickets = merged.parents_first(claims.every(repo))
    notes = merged.fetch(tickets) if tickets else []
    done, kept, lines = [], [], list(notes)
    for ticket in tickets:
        try:
            if ticket.state != removal.CLEANING and not merged.is_done(ticket):
                kept.append(ticket.id)
                continue
            fields, said = _told(removal.clean(ticket.id, repo.id, said_yes=options.yes))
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
    fields, lines = _told(removal.clean(options.id, os.getcwd(), said_yes=options.yes))
    output.report(options, fields, "\n".join(lines))
    return 0 if fields["cleaned"] else 1
