"""`builder ticket show`: all the words of a ticket."""

from __future__ import annotations

import argparse
import os

from builder_core.commands import output
from builder_core.tickets import claims, wording


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="default: this worktree's ticket")
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    ticket = claims.find(os.getcwd(), options.id)
    fields = {key: ticket.fields.get(key) for key in ("id", "title", "body", "criteria", "port")}
    output.report(options, fields, wording.as_data(ticket) or "The ticket has no brief or issue.")
    return 0
