"""One review: ask the reviewer about a clean head, and commit its receipt."""

from __future__ import annotations

import os
import tempfile
from typing import Any, NamedTuple

from builder_core.errors import BuilderError
from builder_core.harness import registry, reviewer
from builder_core.record import report, standing
from builder_core.record.line import Line
from builder_core.record.proof import Proof
from builder_core.record.weakened import shown
from builder_core.record.work import Work
from builder_core.system import git
from builder_core.text import masking
from builder_core.text.quoting import one_line, printable
from builder_core.tickets.claims import Ticket
from builder_core.tickets.commits import SECONDS, is_ancestor, uncommitted
from builder_core.tickets.markers import mark
from builder_core.tickets.review import keeper, prompt, rounds
from builder_core.tickets.review.choice import Choice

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
