"""`builder goal`"""

from __future__ import annotations

import argparse
import os

from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import printable
from builder_core.commands import keeping, output
from builder_core.habits.record.line import Line
from builder_core.habits.record.work import Work
from builder_core.ledger.record import Record

_EXAMPLE = 'builder goal --for "WHO" --outcome "WHAT THEY CAN DO"'
_MAX_NON_GOALS = 30


def configure(parser: argparse.ArgumentParser) -> None:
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


def run(options: argparse.Namespace) -> int:
    line, outcome = Line(os.getcwd()), options.outcome or options.words
    goal = _stored_goal(line, is_needed=not (options.who and outcome))
    changes = options.who or outcome or options.non_goals
    if changes:
        goal = _amended(goal, options)
        keeping.keep(Record("goal", line.name, goal, line.repository))
    if options.done:
        keeping.keep(Record("done", line.name, {}, line.repository))
        said = "This work is closed. `builder decisions` still lists its calls."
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
