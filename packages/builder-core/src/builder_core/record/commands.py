"""`builder goal` and `report`: write and read the record of the work."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from typing import Any

from builder_core.commands import keeping, output
from builder_core.errors import BuilderError
from builder_core.ledger.record import Record
from builder_core.record import report
from builder_core.record.line import Line
from builder_core.record.weakened import base, shown
from builder_core.record.work import Work
from builder_core.text import send_words
from builder_core.text.quoting import markdown, one_line, printable

_EXAMPLE = 'builder goal --for "WHO" --outcome "WHAT THEY CAN DO" --non-goal "WHAT IS LEFT OUT"'
_MAX_NON_GOALS = 30
_WHOLE = 10_000
_STATES = {"held": "waits for a yes", "denied": "refused by a rule", "run": "sent"}


def configure_goal(parser: argparse.ArgumentParser) -> None:
    text = keeping.stored_text
    parser.add_argument("words", nargs="?", type=text, metavar="OUTCOME", help="as --outcome")
    parser.add_argument("--for", dest="who", type=text, help="who the work is for")
    parser.add_argument("--outcome", type=text, help="what they can do when it is done")
    parser.add_argument(
        "--non-goal",
        dest="non_goals",
        metavar="TEXT",
        type=text,
        action="append",
        default=[],
        help="something that the work leaves out; give it once for each",
    )
    parser.add_argument(
        "--done", action="store_true", help="close this work; later sessions start clean"
    )
    output.add_json(parser)


def _amended(goal: dict[str, object], options: argparse.Namespace) -> dict[str, object]:
    """A new outcome brings its own non-goals. Non-goals alone are added to those that are there."""
    outcome = options.outcome or options.words
    earlier = goal.get("non_goals")
    kept = earlier if isinstance(earlier, list) and outcome in (None, goal["outcome"]) else []
    non_goals = list(dict.fromkeys([*kept, *options.non_goals]))
    amended = {"for": options.who or goal.get("for"), "outcome": outcome or goal.get("outcome")}
    if not all(amended.values()):
        cause = "A goal says who the work is for, and its outcome."
        raise BuilderError(cause, f"Run `{_EXAMPLE}`.", wrong_call=True)
    if len(non_goals) > _MAX_NON_GOALS:
        cause = f"A goal has {_MAX_NON_GOALS} non-goals at most."
        raise BuilderError(cause, "Give only those that a reader could expect.", wrong_call=True)
    return {**amended, "non_goals": non_goals}


def _stored_goal(line: Line, *, is_needed: bool) -> dict[str, object]:
    try:
        goal = Work(line, limit=1).goal
    except BuilderError:
        if is_needed:
            raise
        return {}  # a whole new goal can wait in the outbox while the ledger is unusable
    return goal.data if goal else {}


def run_goal(options: argparse.Namespace) -> int:
    line, outcome = Line(os.getcwd()), options.outcome or options.words
    goal = _stored_goal(line, is_needed=not (options.who and outcome))
    start = {"head": goal.pop("head")} if "head" in goal else {}
    changes = options.who or outcome or options.non_goals
    if changes:
        goal = _amended(goal, options)
        keeping.keep(
            Record("goal", line.name, {**goal, **(start or base.here(line))}, line.repository)
        )
    if options.done:
        keeping.keep(Record("done", line.name, base.here(line), line.repository))
        said = "This work is closed. `builder decisions` still lists its decisions."
    elif changes:
        said = "Recorded the goal."
    elif goal:
        non_goals = goal["non_goals"] if isinstance(goal["non_goals"], list) else []
        lines = [f"For: {goal['for']}", f"Outcome: {goal['outcome']}"]
        said = printable("\n".join([*lines, *(f"Non-goal: {each}" for each in non_goals)]))
    else:
        said = f"No goal is recorded for this work. Run `{_EXAMPLE}`."
    output.report(options, goal or None, said)
    return 0


def configure_report(parser: argparse.ArgumentParser) -> None:
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--markdown", action="store_true", help="print Markdown")
    output.add_json(formats)


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else text + "."


def _evidence(check: dict[str, Any]) -> str:
    took = f", in {check['seconds']:g} s" if check["state"] == "fresh" and check["seconds"] else ""
    notes = {
        "It is a part, not the whole check.": check["part"],
        "It checks nothing.": check["checks_nothing"],
        "It failed earlier in this work, and passes now.": check["failed_earlier"],
    }
    said = " ".join(note for note, applies in notes.items() if applies)
    return f"{check['command']}: {check['state']} ({check['cause']}{took}){said and '. '}{said}"


def _send(send: dict[str, Any]) -> str:
    by = f" ({send['by']})" if send["by"] else ""
    what = send_words.describe(send["kind"], send["destination"])
    return f"{what}: {_STATES.get(send['state'], send['state'])}{by}"


def _parts(data: dict[str, Any]) -> dict[str, list[str]]:
    calls = [
        f"{_sentence(call['text'])} Why: {_sentence(call['why'])}"
        + (" The person decided." if call["by"] == "person" else "")
        for call in data["calls"]
    ]
    evidence = [*map(_evidence, data["evidence"]), *([] if data["proved"] else ["Not proved."])]
    weakened = shown.lines(data)
    parts = {
        ("For", "for"): [f"{data['for']}: {data['outcome']}"],
        ("Non-goals", "non_goals"): data["non_goals"],
        ("Calls", "calls"): calls,
        ("Evidence", "evidence"): evidence,
        **({("Review", "review"): [data["review"]["summary"]]} if "review" in data else {}),
        **({("Weakened tests", "weakened"): weakened} if weakened else {}),
        ("Outside", "outside"): list(map(_send, data["outside"])),
    }
    missing = data["missing"]
    return {
        title: [missing[key]] if key in missing else lines for (title, key), lines in parts.items()
    }


def _render(parts: dict[str, list[str]], title: str, clean: Callable[[str], str], gap: str) -> str:
    blocks = []
    for name, lines in parts.items():
        items = [clean(str(line)) for line in lines]
        body = f" {items[0]}" if len(items) == 1 else gap + "\n".join(f"- {item}" for item in items)
        blocks.append(title.format(name) + body)
    return gap.join(blocks)


def _as_lines(parts: dict[str, list[str]]) -> str:
    return _render(parts, "{}:", lambda line: one_line(line, _WHOLE), "\n")


def as_text(data: dict[str, Any]) -> str:
    return _as_lines(_parts(data))


def as_markdown(data: dict[str, Any], more: dict[str, list[str]]) -> str:
    """For a reader who was not there: `more` comes first, and no part is empty."""
    absent = [[cause] for cause in data["missing"].values()]
    parts = {**more, **_parts(data)}
    said = {title: lines for title, lines in parts.items() if lines and lines not in absent}
    return _render(said, "**{}:**", markdown, "\n\n")


def run_report(options: argparse.Namespace, usage: object = None, usage_text: str = "") -> int:
    """The usage comes from the harnesses' logs, which the record does not read."""
    data = {**report.build(os.getcwd()), "usage": usage}
    parts = {**_parts(data), **({"Used": [usage_text]} if usage else {})}
    if not data["for"] and not data["calls"]:  # a small change: nothing asks for a record
        unsaid = ("For", "Non-goals", "Calls", *(() if data["outside"] else ("Outside",)))
        parts = {title: lines for title, lines in parts.items() if title not in unsaid}
    text = _render(parts, "**{}:**", markdown, "\n\n") if options.markdown else _as_lines(parts)
    output.report(options, data, text)
    return 0
