"""`builder ticket list`."""

from __future__ import annotations

import argparse
import json
import os
import sys
import time

from builder_core.basics.repository import Repository
from builder_core.commands import output
from builder_core.habits.reach import notify
from builder_core.habits.tickets import claims, listing


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--watch", action="store_true", help="notify the person of each change")
    parser.add_argument(
        "--interval",
        type=output.count,
        default=60,
        metavar="SECONDS",
        help="the wait between two looks of --watch (default: %(default)s)",
    )
    output.add_json(parser)


def _text(row: listing.Row) -> str:
    ticket = row.ticket
    missing = "" if os.path.isdir(ticket.worktree) else " (the folder is gone)"
    return (
        f"{ticket.id}: {ticket.state}\n"
        f"  owner: {row.owner or 'none'}\n"
        f"  worktree: {ticket.worktree}{missing}\n"
        f"  pull request: {row.facts().get('pull request', f'unknown. {row.cause}')}"
    )


def _watch(repo: Repository, first: list[listing.Row], options: argparse.Namespace) -> None:
    print(f"Watching every {options.interval} s. Ctrl-C ends it.", file=sys.stderr)
    watch = listing.Watch(first)
    causes = {row.cause for row in first}
    while True:
        sys.stdout.flush()
        time.sleep(options.interval)
        rows = listing.rows(repo)
        unknown = {row.cause for row in rows if "pull request" not in row.facts()}
        for cause in unknown - causes:
            print(f"The checks are unknown for now. {cause}", file=sys.stderr)
        causes = unknown
        for line in watch.changes(rows):
            sent = notify.send(line, harness_has_a_tool=False)
            cause = None if sent.via else "; ".join(sent.causes)
            if options.json:
                print(json.dumps({"change": line, "notified_by": sent.via, "cause": cause}))
            else:
                print(f"{line} No notification went out: {cause}." if cause else line)


def run(options: argparse.Namespace) -> int:
    repo = claims.repository_at(os.getcwd())
    rows = listing.rows(repo)
    fields = {"tickets": [row.fields() for row in rows]}
    if options.watch and options.json:
        print(json.dumps(fields))
    else:
        none = "No tickets. `builder ticket start ID --base REF` claims one."
        output.report(options, fields, "\n".join(map(_text, rows)) or none)
    if options.watch:
        os.chdir(repo.id)  # a watch in a worktree would stop its clean
        _watch(repo, rows, options)
    return 0
