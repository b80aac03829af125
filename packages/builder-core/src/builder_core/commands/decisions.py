"""`builder decisions`"""

from __future__ import annotations

import argparse
import os
from typing import Any

from builder_core.basics.quoting import markdown, one_line
from builder_core.commands import output
from builder_core.habits.record import report, work
from builder_core.habits.record.line import Line
from builder_core.ledger.records import Reader

_WHOLE = 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        metavar="WORD",
        help="search the whole repository for calls with each word",
    )
    parser.add_argument("--all", action="store_true", help="every branch, and superseded calls too")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--markdown", action="store_true", help="a list for a pull request")
    formats.add_argument("--adr", action="store_true", help="a decision record for each call")
    output.add_json(formats)


def _status(call: dict[str, Any]) -> str:
    return f"superseded by {call['superseded_by']}" if call["superseded_by"] else "accepted"


def _about(call: dict[str, Any]) -> str:
    status = f", {_status(call)}" if call["superseded_by"] else ""
    return f"{call['at'][:10]}, the {call['by']}'s call{status}"


def _plain(call: dict[str, Any]) -> str:
    text, why = one_line(call["text"], _WHOLE), one_line(call["why"], _WHOLE)
    return f"{call['id']}  {text} ({one_line(_about(call))})\n        Why: {why}"


def _item(call: dict[str, Any]) -> str:
    return f"- **{markdown(call['text'])}** ({_about(call)})\n  Why: {markdown(call['why'])}"


def _adr(call: dict[str, Any]) -> str:
    replaces = f"\n- Supersedes: {call['supersedes']}" if call["supersedes"] else ""
    return (
        f"# {call['id']}: {markdown(call['text'])}\n\n"
        f"- Status: {_status(call)}\n- Date: {call['at'][:10]}\n"
        f"- Decided by: the {call['by']}{replaces}\n\n"
        f"## Decision\n\n{markdown(call['text'])}\n\n## Reason\n\n{markdown(call['why'])}\n"
    )


def run(options: argparse.Namespace) -> int:
    line = Line(os.getcwd())
    with Reader(line.cwd) as reader:
        every = reader.find("decision", None, line.repository)
        chosen = every if options.all or options.words else work.on_line(reader, line, "decision")
    replaced = work.superseded(every)
    wanted = " ".join(options.words).casefold().split()
    calls = [
        call
        for call in (
            report.decision_fields(each, replaced.get(each.id)) for each in reversed(chosen)
        )
        if options.all or wanted or not call["superseded_by"]
        if all(word in f"{call['id']} {call['text']} {call['why']}".casefold() for word in wanted)
    ]
    text = "\n".join(map(_adr if options.adr else _item if options.markdown else _plain, calls))
    if calls and options.markdown:
        text = f"## Decisions\n\n{text}"
    hint = " `builder decisions --all` shows other branches." if every and not wanted else ""
    output.report(
        options, calls, text or f"No decision {'matches' if wanted else 'is recorded here'}.{hint}"
    )
    return 0
