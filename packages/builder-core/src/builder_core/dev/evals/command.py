"""`builder dev eval`"""

from __future__ import annotations

import argparse
import signal
import sys
from pathlib import Path
from typing import Any

from builder_core.commands import output
from builder_core.dev import checkout
from builder_core.dev.evals import batch, fixtures, results, support
from builder_core.errors import BuilderError
from builder_core.harness import headless, registry
from builder_core.plugin.verify import binaries
from builder_core.system import process
from builder_core.text import table

_MAX_REPEATS, _MAX_SECONDS = 100, 24 * 3600


def configure(parser: argparse.ArgumentParser) -> None:
    add, text = parser.add_argument, output.not_blank
    add("fixtures", nargs="*", metavar="FIXTURE", help="default: all")
    add("--harness", required=True, metavar="NAME")
    add("--model", type=text, help="in the harness's own words. A run with an account needs it")
    add("--grader-model", type=text, metavar="MODEL", help="default: the same model")
    add("--without", action="store_true", help="the baseline: do not install builder")
    add("--repeat", type=output.count, default=1, metavar="N", help="runs of each fixture")
    add("--timeout", type=output.count, default=900, metavar="SECONDS", help="for one run")
    add("--fresh", action="store_true", help="do not resume an interrupted batch")
    add("--scripted", choices=["good", "bad"], help="use no account, and record nothing")
    add("--folder", type=Path, metavar="PATH", help=f"default: {fixtures.FOLDER}")
    add("--fetch", action="store_true", help="take a pinned harness from npm if none is installed")
    output.add_json(parser)


def _plan(options: argparse.Namespace, root: Path) -> batch.Plan:
    def refuse(cause: str, fix: str) -> BuilderError:
        return BuilderError(cause, fix, wrong_call=True)

    (adapter,) = registry.select([options.harness])
    headless.find(adapter)
    if options.repeat > _MAX_REPEATS or options.timeout > _MAX_SECONDS:
        limits = f"--repeat {_MAX_REPEATS} and --timeout {_MAX_SECONDS}"
        raise refuse("The batch is too large.", f"The limits are {limits}.")
    if options.scripted and registry.runner(adapter.NAME) is None:
        raise refuse(f"{adapter.TITLE} cannot use a scripted model.", "Leave out --scripted.")
    if not options.scripted and not options.model:
        raise refuse("No model is named.", "Add --model MODEL, or --scripted good for no account.")
    program = process.find(adapter.PROGRAMS) or binaries.locate(adapter, options.fetch)
    if not program:
        raise BuilderError(
            f"`{adapter.PROGRAMS[0]}` is not on PATH.", "Install it, or add --fetch."
        )
    return batch.Plan(
        folder=(options.folder or root / fixtures.FOLDER).resolve(),
        adapter=adapter,
        program=program,
        model=options.model,
        grader_model=options.grader_model,
        scripted=options.scripted,
        without=options.without,
        repeat=options.repeat,
        seconds=options.timeout,
    )


def _fields(outcome: batch.Outcome) -> dict[str, Any]:
    trials = [] if outcome.error else outcome.trials
    counts = results.times_met(trials).values()
    return {
        "fixture": outcome.fixture.name,
        "met": sum(count == len(trials) for count in counts) if trials else None,
        "total": len(outcome.fixture.bullets),
        "lost": outcome.lost,
        "error": outcome.error,
        "runs": [trial.model_dump() for trial in outcome.trials],
    }


def _print(outcomes: list[batch.Outcome]) -> None:
    rows = [
        [
            outcome.fixture.name,
            "no grade" if outcome.error else "{met} of {total}".format(**_fields(outcome)),
            results.distinct(trial.version for trial in outcome.trials),
            results.distinct(trial.model for trial in outcome.trials),
        ]
        for outcome in outcomes
    ]
    table.show(["Fixture", "Bullets met", "Version", "Model"], rows)
    for outcome in outcomes:
        if outcome.error:
            print(f"{outcome.fixture.name}: {outcome.error}")
        unmet = {m.bullet: m for trial in outcome.trials for m in trial.marks if not m.met}
        for text, mark in unmet.items():
            state = "not graded" if mark.met is None else "not met"
            print(f"{outcome.fixture.name}: {'LOST' if text in outcome.lost else state}: {text}")
            print(f"  {mark.why}")


def _run_batch(
    plan: batch.Plan, chosen: list[fixtures.Fixture], root: Path, *, fresh: bool
) -> list[batch.Outcome]:
    # The agent has its own process group. If builder just died, it would go on spending tokens.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup stays in force
            signal.signal(number, signal.default_int_handler)
    feeds_table = not plan.scripted and plan.folder == (root / fixtures.FOLDER).resolve()
    if feeds_table:
        support.differs(root)  # a fault in any of its inputs comes before the first paid run
    try:
        return batch.run(plan, chosen, fresh=fresh)
    except KeyboardInterrupt:
        print("\nStopped. The same command resumes the batch.", file=sys.stderr)
        raise
    finally:
        if feeds_table:
            support.write(root)


def run(options: argparse.Namespace) -> int:
    root = checkout.working_copy()
    plan = _plan(options, root)
    chosen = fixtures.select(plan.folder, options.fixtures)
    weaker = headless.find(plan.adapter).WEAKER_LIMITS
    outcomes = _run_batch(plan, chosen, root, fresh=options.fresh)
    is_recorded = not plan.scripted and not all(outcome.error for outcome in outcomes)
    path = str(results.behaviour_path(plan.folder, plan.adapter.NAME)) if is_recorded else None
    has_errors = any(outcome.error for outcome in outcomes)
    if options.json:
        about = {"harness": plan.adapter.NAME, "scripted": plan.scripted, "without": plan.without}
        places = {"results": path, "transcripts": plan.transcripts}
        graded = list(map(_fields, outcomes))
        output.print_json({**about, **places, "weaker_limits": weaker, "fixtures": graded})
    else:
        _print(outcomes)
        for limit in weaker:
            print(f"Weaker limit: {limit}")
        print(f"Transcripts: {plan.transcripts}")
        why = ": a scripted run shows no behaviour" if plan.scripted else ""
        print(f"Results: {path}" if path else f"Nothing is recorded{why}.")
        if has_errors:
            print("The same command does the runs that have no grade.")
    marks = (mark for outcome in outcomes for trial in outcome.trials for mark in trial.marks)
    has_missed = plan.scripted and any(mark.met is False for mark in marks)
    return 1 if has_errors or has_missed or any(outcome.lost for outcome in outcomes) else 0
