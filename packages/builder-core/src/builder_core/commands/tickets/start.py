"""`builder ticket start`."""

from __future__ import annotations

import argparse
import os

from builder_core.commands import output
from builder_core.habits.tickets import start


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="put it last, after --, if it starts with a dash")
    parser.add_argument("--base", required=True, metavar="REF", help="where the branch starts")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--brief", metavar="FILE", help="take the criteria from this file")
    source.add_argument("--issue", type=output.count, metavar="N", help="or from a GitHub issue")
    parser.add_argument("--remote", metavar="NAME", help="also claim it on this git remote")
    parser.add_argument("--take-over", action="store_true", help="go on with a dead owner's work")
    parser.add_argument("--yes", action="store_true", help="allow the send, in your own terminal")
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    request = start.Request(
        id=options.id,
        base=options.base,
        brief=options.brief,
        issue=options.issue,
        remote=options.remote,
        take_over=options.take_over,
        said_yes=options.yes,
    )
    ticket, was_there = start.start(request, os.getcwd())
    cause = None
    if not ticket.criteria:
        has_source = "brief" in ticket.fields or "issue" in ticket.fields
        cause = "the brief has no list items" if has_source else "no brief or issue was given"
    fields = {
        **{key: ticket.fields.get(key) for key in ("id", "branch", "worktree", "state", "remote")},
        "base_ref": ticket.base_ref,
        "base": ticket.base,
        "resumed": was_there,
        "criteria": ticket.criteria,
        "criteria_cause": cause,
    }
    lines = [
        f"Ticket {ticket.id} is open" + (", with its earlier base and work." if was_there else "."),
        f"Worktree: {ticket.worktree}",
        f"Branch: {ticket.branch}, from {ticket.base_ref} at {ticket.base[:12]}",
        f"It has no acceptance criteria: {cause}. To add them, run this command again with "
        "`--take-over --brief FILE`."
        if cause
        else "Criteria:",
        *(f"  {number}. {text}" for number, text in enumerate(ticket.criteria, 1)),
    ]
    output.report(options, fields, "\n".join(lines))
    return 0
