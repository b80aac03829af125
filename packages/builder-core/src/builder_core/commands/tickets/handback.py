"""`builder ticket handback`"""

from __future__ import annotations

import argparse
import os
from typing import Any

from builder_core.basics import git, programs
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line
from builder_core.commands import keeping, output
from builder_core.commands import report as report_command
from builder_core.habits.guards import permit
from builder_core.habits.guards.classifier import classify
from builder_core.habits.record import report
from builder_core.habits.record.line import Line
from builder_core.habits.tickets import claims, handback, push
from builder_core.habits.tickets.claims import Ticket

_PUSH_SECONDS = 1800  # a pre-push hook can run the tests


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
    add("--no-push", action="store_true", help="hand back the local branch")
    add("--yes", action="store_true", help="in your own terminal: approve the push")
    output.add_json(parser)


def _push(ticket: Ticket, options: argparse.Namespace) -> str:
    if options.no_push:
        return "Not pushed: --no-push."
    command = push.command(ticket, options.remote)
    if command is None:
        if options.remote:
            cause = f"This repository has no remote {options.remote!r}."
            raise BuilderError(cause, "`git remote` lists them.", wrong_call=True)
        return "Not pushed: the repository has no remote."
    permit.require(classify.of_command(command), ticket.worktree, said_yes=options.yes)
    programs.output(command.words, cwd=ticket.worktree, timeout=_PUSH_SECONDS)
    return f"Pushed {ticket.branch} to {command.words[-2]}."


def _text(fields: dict[str, Any]) -> str:
    lines = [f"Ticket {fields['id']} is handed back at {fields['commit']}. {fields['push']}"]
    lines += [
        f"Criterion {c['number']}: {c['text']} Evidence: {c['evidence']}"
        for c in fields["criteria"]
    ]
    lines += [f"Browser: {b['what']}, at {b['viewport']}: {b['seen']}" for b in fields["browser"]]
    lines += [f"Browser: skipped. {fields['browser_skip']}"] if fields["browser_skip"] else []
    return "\n".join(
        [*(one_line(line, 5000) for line in lines), report_command.as_text(fields["report"])]
    )


def run(options: argparse.Namespace) -> int:
    ticket = claims.find(os.getcwd())
    said = handback.Claims(dict(options.evidence), options.browser, options.skip_browser)
    for number in said.criteria.keys() - range(1, len(ticket.criteria) + 1):
        cause = f"The ticket has {len(ticket.criteria)} criteria, and none has the number {number}."
        raise BuilderError(cause, "`builder ticket handback --check` lists them.", wrong_call=True)
    if not options.check:
        claims.need_git_write(ticket.repo, "ticket handback")
    reasons = handback.reasons(ticket, Line(ticket.worktree), said)
    if reasons or options.check:
        listing = "\n".join(["Not ready for handback:", *(f"- {reason}" for reason in reasons)])
        output.report(
            options, {"ready": not reasons, "reasons": reasons}, listing if reasons else "Ready."
        )
        return 1 if reasons else 0
    commit = git.output(ticket.worktree, "rev-parse", "HEAD").strip()
    given = {
        "commit": commit,
        "push": _push(ticket, options),
        "criteria": [
            {"number": n, "text": text, "evidence": said.criteria[n]}
            for n, text in enumerate(ticket.criteria, 1)
        ],
        "browser": [dict(zip(("what", "viewport", "seen"), each)) for each in said.browser],
        "browser_skip": said.browser_skip,
    }
    ticket.save(state=claims.HANDED_BACK, handback=given)
    fields = {
        "ready": True,
        "reasons": [],
        "id": ticket.id,
        **given,
        "report": report.build(ticket.worktree),
    }
    output.report(options, fields, _text(fields))
    return 0
