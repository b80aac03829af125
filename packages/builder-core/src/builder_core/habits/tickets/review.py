"""One review of a ticket by another vendor, and its receipt."""

from __future__ import annotations

import os
import tempfile
from typing import NamedTuple

from builder_core.basics import files, git, masking, registry, reviewer
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line, printable
from builder_core.habits.record import report
from builder_core.habits.record.line import Line
from builder_core.habits.record.proof import Proof
from builder_core.habits.tickets import markers, review_process, review_prompt
from builder_core.habits.tickets.claims import Ticket
from builder_core.habits.tickets.review_choice import Choice

KIND = "arm(ticket)"
_GIT_SECONDS = 60


class Review(NamedTuple):
    receipt: str
    reviewed: str
    #: How many reviews the ticket has had, with this one.
    number: int
    verdict: str | None
    tests: str
    findings: str
    findings_file: str
    standards: review_prompt.Standards


def _state(ticket: Ticket) -> tuple[str, str, list[str]]:
    """The head, the branch, and each path that differs from the head."""
    status = ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"]
    calls = [["rev-parse", "HEAD"], ["branch", "--show-current"], status]
    head, branch, dirty = git.outputs(ticket.worktree, calls, _GIT_SECONDS)
    return head.strip(), branch.strip(), [row[3:] for row in dirty.splitlines()]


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
    if git.run(root, "merge-base", "--is-ancestor", base, head, seconds=_GIT_SECONDS).code:
        is_shallow = git.output(root, "rev-parse", "--is-shallow-repository").strip() == "true"
        raise BuilderError(
            f"The ticket's base, {base[:12]}, is not in the history of this branch.",
            "This clone is shallow. Run `git fetch --unshallow`."
            if is_shallow
            else "Name the commit that the work now starts from, with `--base REF`.",
        )
    if git.run(root, "diff", "--quiet", base, head, seconds=_GIT_SECONDS).code == 0:
        raise BuilderError("No file differs from the ticket's base.", "Commit the work first.")
    return head


def _environment(worktree: str) -> dict[str, str]:
    """The reviewer is no part of the agent session that calls it."""
    dropped = {"BUILDER_HARNESS", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}
    for adapter in registry.adapters():
        dropped.update(adapter.MARKERS, [getattr(adapter, "SESSION_VARIABLE", None) or ""])
    for each in reviewer.every().values():
        dropped.update(each.SESSION_VARIABLES)
    return {**{k: v for k, v in os.environ.items() if k not in dropped}, "PWD": worktree}


def _ask(choice: Choice, place: reviewer.Place, prompt: str, seconds: float) -> str:
    launch, name = choice.reviewer.launch(place), choice.harness
    command, env = [place.program, *launch.arguments], {**place.env, **launch.env}
    ended = review_process.run(command, place.worktree, env, prompt, seconds)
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


def _reviews_so_far(ticket: Ticket, head: str) -> int:
    words = ("log", "--no-show-signature", "--format=%s", f"{ticket.base}..{head}")
    subjects = git.output(ticket.worktree, *words, seconds=_GIT_SECONDS).split("\n")
    return sum(subject.startswith(f"{KIND}:") for subject in subjects)


def _keep(ticket: Ticket, head: str, number: int, findings: str) -> str:
    """In the shared git folder, so that no status shows the file and it outlasts the worktree."""
    name = os.path.basename(ticket.path).removesuffix(".json")
    folder = os.path.join(ticket.repo.common_folder, "builder", "reviews", name)
    path = os.path.join(folder, f"{number}-{head[:12]}.md")
    files.write(path, findings + "\n")
    return path


def run(ticket: Ticket, head: str, choice: Choice, seconds: float) -> Review:
    root = ticket.worktree
    standards, tests = review_prompt.Standards(root, head), _tests(root)
    number = _reviews_so_far(ticket, head) + 1
    with tempfile.TemporaryDirectory(prefix="builder-review-") as folder:
        place = reviewer.Place(choice.program, root, os.path.realpath(folder), _environment(root))
        prompt = review_prompt.write(ticket, head, standards, place.folder)
        findings = _ask(choice, place, prompt, seconds)
    path = _keep(ticket, head, number, findings)
    if _state(ticket) != (head, ticket.branch, []):
        raise BuilderError(
            "The worktree changed during the review, so there is no receipt.",
            f"The findings are in {path}. Commit the work, then run the review again.",
        )
    verdict = review_prompt.verdict(findings)
    fields = {
        "Range": f"{ticket.base}..{head}",
        "Reviewed": head,
        "Vendor": choice.vendor,
        "Pass": str(number),
        "Tests": tests,
        "Verdict": verdict or "not given",
    }
    body = choice.doubt or ""
    summary = f"{ticket.id} reviewed by {choice.harness}"
    try:
        receipt = markers.write(root, KIND, summary, fields, body, parent=head)
    except BuilderError as error:
        raise BuilderError(error.cause, f"{error.fix} The findings are in {path}.") from error
    return Review(receipt, head, number, verdict, tests, findings, path, standards)
