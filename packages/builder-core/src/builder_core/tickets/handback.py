"""`builder ticket handback`: check what must hold for a finished ticket, then push its branch."""

from __future__ import annotations

import argparse
import os
import re
from typing import Any, NamedTuple

from builder_core.commands import keeping, output
from builder_core.errors import BuilderError
from builder_core.guards import permit
from builder_core.guards.classifier import classify
from builder_core.guards.classifier.send import PUSHES, Send
from builder_core.record import commands, report
from builder_core.record.line import Line
from builder_core.record.proof import Proof
from builder_core.record.tree import Tree
from builder_core.record.weakened import shown
from builder_core.record.work import Work
from builder_core.shell.command import Command
from builder_core.system import git
from builder_core.text.quoting import one_line
from builder_core.tickets import claims, moved_base, push
from builder_core.tickets.claims import Ticket
from builder_core.tickets.markers import check
from builder_core.tickets.pull_request import PullRequest

MARKERS = ["simplify", "arm"]
_SEEN_IN_A_BROWSER = re.compile(
    r"\.(html?|s?css|sass|less|[jt]sx|vue|svelte|astro|erb|haml|slim|hbs|ejs|pug|njk|jinja2?|twig"
    r"|liquid|heex|cshtml|razor|blade\.php)\Z"
)


class Claims(NamedTuple):
    """What the writer says about the work."""

    #: The evidence for each criterion, by its number.
    criteria: dict[int, str]
    #: What was opened, in which viewport, and what was seen.
    browser: list[list[str]]
    browser_skip: str | None


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return one_line(", ".join(names[:8]) + more)


def reasons(ticket: Ticket, line: Line, said: Claims) -> list[str]:
    """Every reason to refuse, each with its fix."""
    assert line.found
    ticket = moved_base.followed(ticket)
    tree, found = Tree(line.found, report.TREE_SECONDS, exact=True), []
    if tree.dirty:
        found.append(
            f"The tree is not clean: {_listed(sorted(tree.dirty))}. Commit or remove those."
        )
    if line.branch != ticket.branch or git.run(ticket.worktree, "symbolic-ref", "-q", "HEAD").code:
        found.append(f"The worktree is not on its branch. Run `git switch {ticket.branch}`.")
    diff = git.output(ticket.worktree, "diff", "--name-only", "-z", f"{ticket.base}...{tree.head}")
    changed = [name for name in diff.split("\0") if name]
    if not changed:
        found.append("No file differs from the base. Commit the work first.")
    found += check.reasons(ticket.worktree, ticket.base, tree.head, MARKERS)
    proof = Proof(line, report.TREE_SECONDS, tree)
    if not proof.is_proved:
        lacking = "; ".join(f"{each.name}: {each.cause}" for each in proof.lacking)
        fix = "builder prove" if proof.required else "builder prove -- COMMAND"
        found.append(
            one_line(f"The proof is not fresh ({lacking or 'no pass on this tree'}). Run `{fix}`.")
        )
    found += [
        f'Criterion {n} has no evidence: {one_line(text, 200)} (add --evidence "{n}=TEXT").'
        for n, text in enumerate(ticket.criteria, 1)
        if n not in said.criteria
    ]
    visible = [name for name in changed if _SEEN_IN_A_BROWSER.search(name.lower())]
    if visible and not said.browser and not said.browser_skip:
        found.append(
            f"Users can see this change: {_listed(visible)}. Add --browser WHAT VIEWPORT SEEN, "
            "or name the reason with --skip-browser."
        )
    return found


def _evidence(text: str) -> tuple[int, str]:
    number, _, what = text.partition("=")
    if not number.strip().isdecimal() or not what.strip():
        raise argparse.ArgumentTypeError('write it as "1=what shows that criterion 1 is met"')
    return int(number), keeping.stored_text(what)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--evidence",
        type=_evidence,
        action="append",
        default=[],
        metavar="N=TEXT",
        help="once for each criterion",
    )
    add(
        "--browser",
        nargs=3,
        type=keeping.stored_text,
        action="append",
        default=[],
        metavar=("WHAT", "VIEWPORT", "SEEN"),
        help="what you opened, at which size, and what you saw",
    )
    add(
        "--skip-browser",
        type=keeping.stored_text,
        metavar="REASON",
        help="why there is no browser evidence",
    )
    add("--check", action="store_true", help="only list what is missing")
    add("--remote", metavar="NAME", help="default: the one that `git push` uses")
    ends = parser.add_mutually_exclusive_group().add_argument
    ends("--no-push", action="store_true", help="hand back the local branch")
    ends("--pr", action="store_true", help="also open or update the pull request, through gh")
    add("--title", type=output.not_blank, metavar="TEXT", help="of the pull request")
    add("--yes", action="store_true", help="in your own terminal: approve the sends")
    output.add_json(parser)


def _push(ticket: Ticket, options: argparse.Namespace) -> Command | None:
    command = None if options.no_push else push.command(ticket, options.remote)
    if command is None and not options.no_push and (options.remote or options.pr):
        name = repr(options.remote) if options.remote else "to push to"
        cause = f"This repository has no remote {name}."
        raise BuilderError(cause, "`git remote` lists them.", wrong_call=True)
    return command


def _seen(given: dict[str, Any]) -> list[str]:
    lines = [f"{b['what']}, at {b['viewport']}: {b['seen']}" for b in given["browser"]]
    return lines + ([f"skipped. {given['browser_skip']}"] if given["browser_skip"] else [])


def _body(given: dict[str, Any], data: dict[str, Any]) -> str:
    """The pull request itself shows the pushes, and a rule's number means nothing there."""
    others = [s for s in data["outside"] if s["kind"] not in (*PUSHES, "forge", "review")]
    more = {
        "Criteria": [f"{c['text']} (evidence: {c['evidence']})" for c in given["criteria"]],
        "Browser": _seen(given),
    }
    return commands.as_markdown({**data, "outside": others}, more)


def _as_sent(data: dict[str, Any], sent: list[Send]) -> dict[str, Any]:
    """The log learns of this call's end only after it, so there its sends can still wait."""
    own = {(send.kind, send.destination) for send in sent}
    last = {(row["kind"], row["destination"]): row for row in data["outside"]}
    for row in (last[key] for key in own & last.keys()):
        row["state"] = "run"
    return data


def _text(fields: dict[str, Any]) -> str:
    lines = [f"Ticket {fields['id']} is handed back at {fields['commit']}. {fields['push']}"]
    if found := fields["pull_request"]:
        lines.append(f"{'Opened' if found['opened'] else 'Updated'} {found['url']}")
    lines += [
        f"Criterion {c['number']}: {c['text']} Evidence: {c['evidence']}"
        for c in fields["criteria"]
    ]
    lines += [f"Browser: {line}" for line in _seen(fields)]
    return "\n".join(
        [*(one_line(line, 5000) for line in lines), commands.as_text(fields["report"])]
    )


def _hand_back(
    ticket: Ticket, said: Claims, base: str, command: Command | None, options: argparse.Namespace
) -> dict[str, Any]:
    request = PullRequest(ticket, command, options.title) if command and options.pr else None
    calls = [each for each in (command, request and request.command()) if each]
    sends = [send for call in calls for send in classify.of_command(call)]
    permit.require(sends, ticket.worktree, said_yes=options.yes)
    open_one = request.find() if request else None
    why_not = "--no-push" if options.no_push else "the repository has no remote"
    given: dict[str, Any] = {
        "commit": git.output(ticket.worktree, "rev-parse", "HEAD").strip(),
        "base": base,
        "push": push.run(ticket, command) if command else f"Not pushed: {why_not}.",
        "criteria": [
            {"number": n, "text": text, "evidence": said.criteria[n]}
            for n, text in enumerate(ticket.criteria, 1)
        ],
        "browser": [dict(zip(("what", "viewport", "seen"), each)) for each in said.browser],
        "browser_skip": said.browser_skip,
    }
    data = _as_sent(report.build(ticket.worktree, base), sends)
    given["pull_request"] = request and request.write(open_one, _body(given, data))
    ticket.save(state=claims.HANDED_BACK, handback=given)
    return {"ready": True, "reasons": [], "id": ticket.id, **given, "report": data}


def run(options: argparse.Namespace) -> int:
    ticket = claims.find(os.getcwd())
    said = Claims(dict(options.evidence), options.browser, options.skip_browser)
    for number in said.criteria.keys() - range(1, len(ticket.criteria) + 1):
        cause = f"The ticket has {len(ticket.criteria)} criteria, and none has the number {number}."
        raise BuilderError(cause, "`builder ticket handback --check` lists them.", wrong_call=True)
    if options.title and not options.pr:
        raise BuilderError("--title is for a pull request.", "Add --pr.", wrong_call=True)
    if not options.check:
        claims.need_git_write(ticket.repo, "ticket handback")
    command = _push(ticket, options)
    lacks = reasons(ticket, Line(ticket.worktree), said)
    lacks += push.reasons(ticket, command) if command else []
    base = moved_base.followed(ticket).base
    if lacks or options.check:
        weakened = shown.of_work(Work(Line(ticket.worktree), or_finished=True), base)
        listing = "\n".join(["Not ready for handback:", *(f"- {reason}" for reason in lacks)])
        notes = [f"Weakened tests: {line}" for line in shown.lines(weakened)]
        text = "\n".join([listing if lacks else "Ready.", *notes])
        output.report(options, {"ready": not lacks, "reasons": lacks, **weakened}, text)
        return 1 if lacks else 0
    fields = _hand_back(ticket, said, base, command, options)
    output.report(options, fields, _text(fields))
    return 0
