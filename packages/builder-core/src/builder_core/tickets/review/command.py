"""`builder ticket review`: have another vendor's harness review the commits, for a receipt."""

from __future__ import annotations

import argparse
import os
import signal
import sys

from builder_core.commands import keeping, output
from builder_core.guards import permit
from builder_core.harness import registry
from builder_core.record import standing
from builder_core.record.weakened import shown
from builder_core.tickets import claims
from builder_core.tickets.review import receipt, rounds, scope
from builder_core.tickets.review.choice import Choice, choose


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--with",
        dest="harness",
        metavar="HARNESS",
        help="default: an installed harness of another vendor than the writer's",
    )
    parser.add_argument(
        "--base",
        metavar="REF",
        help="where the branch starts; a ticket needs it only after a rebase on another branch",
    )
    parser.add_argument(
        "--dispute",
        type=keeping.stored_text,
        metavar="TEXT",
        help="once: why a blocking finding is wrong",
    )
    parser.add_argument(
        "--same-vendor",
        action="store_true",
        help="if no other vendor is installed; needs the person's yes",
    )
    parser.add_argument(
        "--timeout", type=output.count, default=900, metavar="SECONDS", help="default: %(default)s"
    )
    parser.add_argument(
        "--yes", action="store_true", help="allow the send; counts only in your own terminal"
    )
    output.add_json(parser)


def _text(done: receipt.Review, choice: Choice, now: standing.Standing) -> str:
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
    lines += [f"Weakened tests: {line}" for line in shown.lines(done.weakened or {})]
    lines += [f"Tests: {done.tests}", f"Receipt: {done.receipt[:12]}"]
    return "\n".join([*lines, f"Findings: {done.findings_file}", *filter(None, [now.block()])])


def run(options: argparse.Namespace) -> int:
    cwd, caller = os.getcwd(), registry.detect()
    ticket = scope.find(cwd, options.base)
    claims.need_git_write(ticket.repo, "ticket review")
    choice = choose(
        ticket, caller.NAME if caller else "", options.harness, or_same=options.same_vendor
    )
    head, before = receipt.head_to_read(ticket), rounds.of(ticket)
    if rounds.extra(before):
        permit.require_person(before.block())
    rounds.check(ticket.worktree, head, before, options.dispute)
    permit.require([choice.send], cwd, said_yes=options.yes)
    if options.base is not None and scope.is_claimed(ticket):
        ticket.save()  # for the handback and for later reviews
    for number in (signal.SIGTERM, signal.SIGHUP):  # as for Ctrl-C, so that the clean-up runs
        signal.signal(number, signal.default_int_handler)
    span = f"{ticket.base[:12]}..{head[:12]}"
    print(f"{choice.harness} reviews {span}, for at most {options.timeout} s.", file=sys.stderr)
    try:
        done = receipt.review(ticket, head, choice, options.timeout, options.dispute)
    except KeyboardInterrupt:
        print("builder: The review was stopped. The work is as it was.", file=sys.stderr)
        raise
    now = rounds.of(ticket)
    if caller:
        rounds.tell_person(ticket, now)
    fields = {
        "ticket": ticket.id if scope.is_claimed(ticket) else None,
        "standing": now.fields(),
        "next": now.block(),
        "same_vendor": choice.is_same_vendor,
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
        **(done.weakened or {}),
    }
    output.report(options, fields, _text(done, choice, now))
    return 0
