"""Run fixtures one after another, with repeats, and record each as it ends."""

from __future__ import annotations

import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from builder_core.basics import paths
from builder_core.basics.errors import BuilderError
from builder_core.basics.protocols import Adapter
from builder_core.tooling.evals import agents, results, trial
from builder_core.tooling.evals.fixtures import Fixture
from builder_core.tooling.evals.journal import Journal
from builder_core.tooling.evals.marks import Trial


@dataclass(frozen=True)
class Plan:
    folder: Path
    adapter: Adapter
    program: str
    model: str | None
    grader_model: str | None
    #: "good" or "bad". None for a run with an account.
    scripted: str | None
    without: bool
    repeat: int
    seconds: int

    def cast(self, fixture: Fixture) -> tuple[agents.Agent, agents.Agent | None]:
        """The agent and its grader."""
        harness = self.adapter, self.program
        if self.scripted:
            script = fixture.script(self.scripted)
            return agents.Scripted(*harness, self.model, self.seconds, script), None
        return (
            agents.Account(*harness, self.model, self.seconds),
            agents.Account(*harness, self.grader_model or self.model, self.seconds),
        )

    @property
    def transcripts(self) -> str:
        words = (self.adapter.NAME, self.scripted, "without" if self.without else None)
        return paths.cache("evals", "transcripts", "-".join(filter(None, words)))


@dataclass
class Outcome:
    fixture: Fixture
    trials: list[Trial] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    #: Why a run gave no grade. The fixture is then not recorded.
    error: str | None = None


def _progress(line: str, end: str = "\n") -> None:
    """A run takes minutes, so each gets a line that also suits a log."""
    print(line, end=end, file=sys.stderr, flush=True)


def _trial(plan: Plan, journal: Journal, fixture: Fixture, repeat: int) -> Trial:
    done, started, how = (
        journal.get(fixture, repeat),
        time.monotonic(),
        "from the interrupted batch",
    )
    if done is None:
        log = f"{plan.transcripts}/{fixture.name}-{repeat}.txt"
        done = trial.run(fixture, *plan.cast(fixture), install=not plan.without, log=log)
        journal.put(fixture, repeat, done)
        how = f"{time.monotonic() - started:.0f} s"
    _progress(f"{sum(mark.met is True for mark in done.marks)} of {len(done.marks)} ({how})")
    return done


def run(plan: Plan, chosen: list[Fixture], *, fresh: bool) -> list[Outcome]:
    # Each fault that is known in advance comes before the first paid run.
    for fixture in chosen:
        plan.cast(fixture)
    results.behaviour(plan.folder, plan.adapter.NAME)
    models, names = (plan.model, plan.grader_model), [fixture.name for fixture in chosen]
    journal = Journal(
        str(plan.folder), plan.adapter.NAME, models, plan.scripted, plan.without, names
    )
    if fresh:
        journal.clear()
    outcomes, total = [Outcome(fixture) for fixture in chosen], len(chosen) * plan.repeat
    for index, outcome in enumerate(outcomes):
        fixture = outcome.fixture
        try:
            for repeat in range(1, plan.repeat + 1):
                _progress(f"[{index * plan.repeat + repeat}/{total}] {fixture.name}: ", end="")
                outcome.trials.append(_trial(plan, journal, fixture, repeat))
        except BuilderError as error:
            outcome.error = str(error)
            _progress(f"no grade. {error.cause}")
            continue
        if not plan.scripted:
            outcome.lost = results.record(
                plan.folder, plan.adapter.NAME, fixture, outcome.trials, is_baseline=plan.without
            ).lost
    if not any(outcome.error for outcome in outcomes):
        journal.clear()
    return outcomes
