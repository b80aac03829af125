"""`builder decide`: record a decision, with links to its code."""

from __future__ import annotations

import argparse
import os
import sys
from typing import Any

from builder_core.commands import keeping, output
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.ledger.record import Record
from builder_core.presence import sessions
from builder_core.record.line import Line
from builder_core.record.weakened import base
from builder_core.record.work import Work
from builder_core.text.quoting import one_line
from builder_core.why import decision, finding, later, links, listing, shared


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", type=keeping.stored_text, metavar="TEXT", help="the decision")
    parser.add_argument(
        "--why", type=keeping.stored_text, required=True, metavar="TEXT", help="its reason"
    )
    parser.add_argument(
        "--by",
        type=str.lower,
        choices=("agent", "person"),
        help="who decided; default: agent inside a harness, else person",
    )
    parser.add_argument(
        "--supersedes", metavar="ID", help="the earlier decision that this replaces"
    )
    parser.add_argument(
        "--about",
        metavar="PLACE",
        action="append",
        default=[],
        help="its code: PATH or PATH:LINE; give it once for each; default: what the work changes",
    )
    output.add_json(parser)


def _earlier(cwd: str, id: str) -> str:
    decisions, wanted = finding.every(cwd), id.strip().lower()
    match = next((each.id for each in decisions if wanted in (each.id[:6], each.id)), None)
    if not match:
        raise BuilderError(
            f"This repository has no decision {id!r}.",
            "`builder decisions --all` shows the ids.",
            wrong_call=True,
        )
    newer = finding.replaced(decisions).get(match)
    if newer:
        raise BuilderError(f"Decision {newer[:6]} has replaced {id}.", "Supersede that one.")
    return match


def _named(line: Line, places: list[str]) -> list[decision.Link]:
    if not places:
        return []
    if not line.found:
        cause = "--about names code in a git repository, and this folder is in none."
        raise BuilderError(cause, "Leave --about out, or run `git init`.", wrong_call=True)
    if len(places) > links.MOST:
        cause = f"A decision is about {links.MOST} places at most."
        raise BuilderError(cause, "Name their folder.", wrong_call=True)
    return list(dict.fromkeys(links.named(line.found, line.cwd, place) for place in places))


def _context(line: Line, named: list[decision.Link], at: float) -> dict[str, Any]:
    """A decision is worth keeping with none of this, as when the ledger or git is unusable."""
    harness, session = sessions.own() or ("", "")
    data: dict[str, Any] = {"harness": harness, "session": session}
    found = named
    try:
        data.update(base.here(line))
        if line.found:
            data.update(later.mark(line.found, at, waits=not named))
        work = Work(line, limit=1)
        data["goal"] = work.goal and work.goal.data.get("outcome")
        if line.found and not named:
            found = links.inferred(line.found, work, data.get("head", ""))
    except BuilderError:
        pass
    data["links"] = decision.stored_links(tuple(found))
    return {key: value for key, value in data.items() if value}


def run(options: argparse.Namespace) -> int:
    line = Line(os.getcwd())
    named = _named(line, getattr(options, "about", []))  # a released caller gives none
    data = {
        "text": options.text,
        "why": options.why,
        "by": options.by or ("agent" if registry.detect() else "person"),
        "supersedes": options.supersedes and _earlier(line.cwd, options.supersedes),
    }
    if data["supersedes"] and not named:  # the new call is about the code of the old one
        old = next(each for each in finding.every(line.cwd) if each.id == data["supersedes"])
        named = [link for link in old.links if not link.inferred]
    record = Record("decision", line.name, data, line.repository)
    record.data.update(_context(line, named, record.at))
    keeping.keep(record)
    made = decision.from_record(record)
    said = f"Recorded decision {made.id[:6]}."
    for link in named:
        if line.found and not os.path.lexists(os.path.join(line.found.root, link.path)):
            said += f" It is about {one_line(link.path, 300)}, which does not exist now."
    try:
        if line.found and (file := shared.write(line.found, made)):
            made = made._replace(file=file)
            said += f" Commit {one_line(file, 300)} with the code."
    except BuilderError as error:
        print(f"builder: Only the ledger has this decision. {error}", file=sys.stderr)
    output.report(options, listing.fields(made), said)
    return 0
