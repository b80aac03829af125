"""`builder decisions`: list, search and export the decisions."""

from __future__ import annotations

import argparse
import os
import sys
from typing import Any

from builder_core.commands import output
from builder_core.ledger.records import Reader
from builder_core.record import work
from builder_core.record.line import Line
from builder_core.text import times
from builder_core.text.quoting import markdown, one_line
from builder_core.why import finding, later
from builder_core.why.decision import Decision

_WHOLE = 10_000


def fields(decision: Decision, replaced_by: str = "") -> dict[str, Any]:
    return {
        "id": decision.id[:6],
        "at": times.to_rfc3339(decision.at) if decision.at else None,
        "by": decision.by,
        "text": decision.what,
        "why": decision.why,
        "line": decision.branch or None,
        "supersedes": decision.supersedes[:6] or None,
        "superseded_by": replaced_by[:6] or None,
        "file": decision.file or None,
        "links": [
            {"path": link.path, "line": link.line, "inferred": link.inferred}
            for link in decision.links
        ],
    }


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        metavar="WORD",
        help="search the whole repository for decisions with each word, in their text or paths",
    )
    parser.add_argument("--all", action="store_true", help="every branch, and superseded ones too")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--markdown", action="store_true", help="a list for a pull request")
    formats.add_argument(
        "--adr", action="store_true", help="an architecture decision record for each"
    )
    output.add_json(formats)


def _status(call: dict[str, Any]) -> str:
    return f"superseded by {call['superseded_by']}" if call["superseded_by"] else "accepted"


def _date(call: dict[str, Any]) -> str:
    return times.local_date(call["at"]) if call["at"] else "no date"


def _about(call: dict[str, Any]) -> str:
    status = f", {_status(call)}" if call["superseded_by"] else ""
    return f"{_date(call)}, by the {call['by']}{status}"


def _plain(call: dict[str, Any]) -> str:
    text, why = one_line(call["text"], _WHOLE), one_line(call["why"], _WHOLE)
    named = [link["path"] for link in call["links"] if not link["inferred"]]
    about = f"\n        About: {one_line(', '.join(dict.fromkeys(named)), 300)}" if named else ""
    return f"{one_line(call['id'])}  {text} ({one_line(_about(call))})\n        Why: {why}{about}"


def _item(call: dict[str, Any]) -> str:
    return f"- **{markdown(call['text'])}** ({_about(call)})\n  Why: {markdown(call['why'])}"


def _adr(call: dict[str, Any]) -> str:
    replaces = f"\n- Supersedes: {call['supersedes']}" if call["supersedes"] else ""
    return (
        f"# {call['id']}: {markdown(call['text'])}\n\n"
        f"- Status: {_status(call)}\n- Date: {_date(call)}\n"
        f"- Decided by: the {call['by']}{replaces}\n\n"
        f"## Decision\n\n{markdown(call['text'])}\n\n## Reason\n\n{markdown(call['why'])}\n"
    )


def _matching(line: Line, decisions: list[Decision], word: str) -> list[Decision]:
    """A word that is a path also finds the decisions from before a rename."""
    place, about = os.path.realpath(os.path.join(line.cwd, word)), set()
    if line.found and (os.path.isfile(place) or "/" in word):
        path = os.path.relpath(place, line.found.root)
        if path.split("/")[0] != os.pardir:
            about = {each.id for each in finding.about(line.found, path, decisions)}
    return [
        each
        for each in decisions
        for paths in [" ".join(link.path for link in each.links)]
        if each.id in about
        or word.casefold() in f"{each.id[:6]} {each.what} {each.why} {paths}".casefold()
    ]


def run(options: argparse.Namespace) -> int:
    line = Line(os.getcwd())
    wanted = [
        w for text in options.words for w in ([text] if os.path.isfile(text) else text.split())
    ]
    later.settle(line.cwd)
    every, problems = finding.known(line.cwd)
    for problem in problems:
        print(f"builder: {problem}", file=sys.stderr)
    replaced, chosen = finding.replaced(every), every
    if not (options.all or wanted):
        with Reader(line.cwd) as reader:
            own = {record.id for record in work.on_line(reader, line, "decision")}
        chosen = [each for each in every if each.id in own and each.id not in replaced]
    for word in wanted:
        chosen = _matching(line, chosen, word)
    calls = [fields(each, replaced.get(each.id, "")) for each in reversed(chosen)]
    text = "\n".join(map(_adr if options.adr else _item if options.markdown else _plain, calls))
    if calls and options.markdown:
        text = f"## Decisions\n\n{text}"
    hint = " `builder decisions --all` shows other branches." if every and not wanted else ""
    output.report(
        options, calls, text or f"No decision {'matches' if wanted else 'is recorded here'}.{hint}"
    )
    return 0
