"""`builder ticket review`: have another vendor's harness review the commits, for a receipt."""

from __future__ import annotations

import argparse
import os
import signal
import sys
import tempfile
from typing import Any, NamedTuple

from builder_core.commands import keeping, output
from builder_core.errors import BuilderError
from builder_core.guards import permit
from builder_core.harness import registry, reviewer
from builder_core.record import report, standing
from builder_core.record.line import Line
from builder_core.record.proof import Proof
from builder_core.record.weakened import shown
from builder_core.record.work import Work
from builder_core.system import git
from builder_core.text import masking
from builder_core.text.quoting import one_line, printable
from builder_core.tickets import claims
from builder_core.tickets.claims import Ticket
from builder_core.tickets.commits import SECONDS, is_ancestor, uncommitted
from builder_core.tickets.markers import mark
from builder_core.tickets.review import keeper, prompt, rounds, scope
from builder_core.tickets.review.choice import Choice, choose

KIND = standing.KIND


class Review(NamedTuple):
    receipt: str
    reviewed: str
    #: How many reviews the ticket has had, with this one.
    number: int
    verdict: str | None
    tests: str
    findings: str
    findings_file: str
    standards: prompt.Standards
    weakened: dict[str, Any] | None = None


def _state(ticket: Ticket) -> tuple[str, str, list[str]]:
    """The head, the branch, and each path that differs from the head."""
    calls = [["rev-parse", "HEAD"], ["branch", "--show-current"]]
    head, branch = git.outputs(ticket.worktree, calls, SECONDS)
    return head.strip(), branch.strip(), uncommitted(ticket.worktree)


def head_to_read(ticket: Ticket) -> str:
    """The commit to review. The files that the reviewer sees must be that commit's."""
    head, branch, dirty = _state(ticket)
    root, base = ticket.worktree, ticket.base
    if branch != ticket.branch:
        raise BuilderError(
            f"The worktree is not on the ticket's branch, {ticket.branch}.",
            f"Finish any rebase, or run `git switch {ticket.branch}`.",
        )
    if dirty:
        raise BuilderError(
            f"The tree is not clean: {one_line(', '.join(dirty))}.",
            "Commit or remove those. A receipt covers only what is committed.",
        )
    if not is_ancestor(root, base, head):
        is_shallow = git.output(root, "rev-parse", "--is-shallow-repository").strip() == "true"
        raise BuilderError(
            f"The ticket's base, {base[:12]}, is not in the history of this branch.",
            "This clone is shallow. Run `git fetch --unshallow`."
            if is_shallow
            else "Name the commit that the work now starts from, with `--base REF`.",
        )
    if git.run(root, "diff", "--quiet", base, head, seconds=SECONDS).code == 0:
        raise BuilderError("No file differs from the base.", "Commit the work first.")
    return head


def _environment(worktree: str) -> dict[str, str]:
    """The reviewer is no part of the agent session that calls it."""
    dropped = {"BUILDER_HARNESS"}
    for adapter in registry.adapters():
        dropped.update(adapter.MARKERS, [getattr(adapter, "SESSION_VARIABLE", None) or ""])
    for each in reviewer.every().values():
        dropped.update(each.SESSION_VARIABLES)
    return {**{k: v for k, v in git.environment().items() if k not in dropped}, "PWD": worktree}


def _ask(choice: Choice, place: reviewer.Place, task: str, seconds: float) -> str:
    launch, name = choice.reviewer.launch(place), choice.harness
    command, env = [place.program, *launch.arguments], {**place.env, **launch.env}
    ended = keeper.run(command, place.worktree, env, task, seconds)
    if ended.code is None:
        raise BuilderError(
            f"{name} did not end its review in {seconds:g} s, so there is no receipt.",
            "Run the review again with a longer --timeout.",
        )
    answer = choice.reviewer.answer(ended.out)
    fix = f"Check that {name} is logged in and can reach its model, then run the review again."
    if ended.code or answer.failure:
        said = masking.mask(masking.mask_variables(answer.failure or ended.err[-20_000:], env))
        said = one_line(said.strip()[-400:], 400).rstrip(".") or f"exit {ended.code}"
        raise BuilderError(f"The review by {name} failed, so there is no receipt: {said}.", fix)
    findings = printable(answer.text).strip()
    if not findings:
        raise BuilderError(f"{name} gave an empty review, so there is no receipt.", fix)
    return findings


def _tests(root: str) -> str:
    proof = Proof(Line(root), report.TREE_SECONDS)
    if proof.is_proved:
        return "RAN (`builder prove` passed on this tree)"
    lacking = "; ".join(f"{check.name}: {check.state}" for check in proof.lacking)
    return f"NOT RUN ({one_line(lacking, 200) or '`builder prove` has no pass on this tree'})"


def review(
    ticket: Ticket, head: str, choice: Choice, seconds: float, dispute: str | None = None
) -> Review:
    root, now = ticket.worktree, rounds.of(ticket)
    earlier = prompt.earlier(now, rounds.findings(ticket, now), dispute or now.dispute)
    standards, tests = prompt.Standards(root, head), _tests(root)
    weakened = shown.of_work(Work(Line(root), or_finished=True), ticket.base)
    number = now.reviews + 1
    with tempfile.TemporaryDirectory(prefix="builder-review-") as folder:
        place = reviewer.Place(choice.program, root, os.path.realpath(folder), _environment(root))
        task = prompt.write(ticket, head, standards, place.folder, shown.lines(weakened), earlier)
        findings = _ask(choice, place, task, seconds)
    path = rounds.keep(ticket, head, number, findings)
    if _state(ticket) != (head, ticket.branch, []):
        raise BuilderError(
            "The worktree changed during the review, so there is no receipt.",
            f"The findings are in {path}. Commit the work, then run the review again.",
        )
    verdict = prompt.verdict(findings)
    fields = {
        "Range": f"{ticket.base}..{head}",
        "Reviewed": head,
        "Vendor": choice.vendor,
        "Pass": str(number),
        "Tests": tests,
        "Verdict": verdict or "not given",
        **({standing.DISPUTE: dispute} if dispute else {}),
        **({standing.SAME_VENDOR: "yes"} if choice.is_same_vendor else {}),
    }
    body = choice.doubt or ""
    summary = f"{ticket.id} reviewed by {choice.harness}"
    try:
        receipt = mark.write(root, KIND, summary, fields, body, parent=head)
    except BuilderError as error:
        raise BuilderError(error.cause, f"{error.fix} The findings are in {path}.") from error
    return Review(receipt, head, number, verdict, tests, findings, path, standards, weakened)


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


def _text(done: Review, choice: Choice, now: standing.Standing) -> str:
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
    head, before = head_to_read(ticket), rounds.of(ticket)
    if rounds.extra(before):
        permit.require_person(before.block())
    rounds.check(ticket.worktree, head, before, options.dispute)
    permit.require([choice.send], cwd, said_yes=options.yes)
    if options.base is not None and scope.is_claimed(
        ticket
    ):  # for the handback and for later reviews
        ticket.save()
    for number in (signal.SIGTERM, signal.SIGHUP):  # as for Ctrl-C, so that the clean-up runs
        signal.signal(number, signal.default_int_handler)
    span = f"{ticket.base[:12]}..{head[:12]}"
    print(f"{choice.harness} reviews {span}, for at most {options.timeout} s.", file=sys.stderr)
    try:
        done = review(ticket, head, choice, options.timeout, options.dispute)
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
