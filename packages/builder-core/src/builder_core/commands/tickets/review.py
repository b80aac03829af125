"""`builder ticket review`: have another vendor's harness review the ticket's commits."""

from __future__ import annotations

import argparse
import os
import signal
import sys

from builder_core.basics import registry
from builder_core.commands import output
from builder_core.habits.guards import permit
from builder_core.habits.tickets import claims, moved_base, review, review_choice


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--with",
        dest="harness",
        metavar="HARNESS",
        help="default: an installed harness of another vendor than the writer's",
    )
    parser.add_argument(
        "--base", metavar="REF", help="after a rebase on a branch that is not the ticket's base"
    )
    parser.add_argument(
        "--timeout", type=output.count, default=900, metavar="SECONDS", help="default: %(default)s"
    )
    parser.add_argument(
        "--yes", action="store_true", help="allow the send; counts only in your own terminal"
    )
    output.add_json(parser)


def _text(done: review.Review, choice: review_choice.Choice) -> str:
    lines = [
        done.findings,
        "",
        f"Review {done.number} of {done.reviewed[:12]}. Vendor: {choice.vendor}. "
        f"Verdict: {done.verdict or 'not given'}.",
    ]
    if done.standards.are_few:
        lines.append("This repository documents few standards, so that axis had little to go by.")
    if choice.doubt:
        lines.append(choice.doubt)
    lines += [f"Tests: {done.tests}", f"Receipt: {done.receipt[:12]}"]
    return "\n".join([*lines, f"Findings: {done.findings_file}"])


def run(options: argparse.Namespace) -> int:
    cwd, caller = os.getcwd(), registry.detect()
    ticket = claims.find(cwd)
    claims.need_git_write(ticket.repo, "ticket review")
    choice = review_choice.choose(ticket, caller.NAME if caller else "", options.harness)
    if options.base is not None:
        ticket = moved_base.named(ticket, options.base)
    ticket = moved_base.followed(ticket)
    head = review.head_to_read(ticket)
    permit.require([choice.send], cwd, said_yes=options.yes)
    if options.base is not None:  # for the handback and for later reviews
        ticket.save()
    for number in (signal.SIGTERM, signal.SIGHUP):  # as for Ctrl-C, so that the clean-up runs
        signal.signal(number, signal.default_int_handler)
    span = f"{ticket.base[:12]}..{head[:12]}"
    print(f"{choice.harness} reviews {span}, for at most {options.timeout} s.", file=sys.stderr)
    try:
        done = review.run(ticket, head, choice, options.timeout)
    except KeyboardInterrupt:
        print("builder: The review was stopped. The work is as it was.", file=sys.stderr)
        raise
    fields = {
        "ticket": ticket.id,
        "harness": choice.harness,
        "vendor": choice.reviewer.VENDOR,
        "vendor_doubt": choice.doubt,
        "base": ticket.base,
        "reviewed": done.reviewed,
        "receipt": done.receipt,
        "pass": done.number,
        "verdict": done.verdict,
        "tests": done.tests,
        "standards": done.standards.names,
        "few_standards": done.standards.are_few,
        "findings": done.findings,
        "findings_file": done.findings_file,
    }
    output.report(options, fields, _text(done, choice))
    return 0
