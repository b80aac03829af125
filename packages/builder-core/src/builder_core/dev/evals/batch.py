"""Run and grade fixtures one after another. The same command resumes an interrupted batch."""

from __future__ import annotations

import hashlib
import shutil
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from builder_core.dev.evals import agents, documents, fixtures, grader, mechanical, results, stage
from builder_core.dev.evals.agents import Agent
from builder_core.dev.evals.fixtures import Fixture
from builder_core.dev.evals.results import Mark, Trial
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.contract import Adapter
from builder_core.system import files, paths


class Journal:
    """The finished runs of a batch, kept until it ends."""

    def __init__(self, *conditions: object) -> None:
        """A batch resumes only under the same conditions, and with the same code and skills."""
        code = fixtures.digest(
            [paths.PACKAGE, paths.skills(), *map(registry.file, registry.names())]
        )
        key = hashlib.sha256(ascii([code, *conditions]).encode()).hexdigest()[:16]
        self._folder = Path(paths.cache("evals", "batches", key))

    def _path(self, fixture: Fixture, repeat: int) -> Path:
        return self._folder / f"{fixture.name}-{fixture.digest}-{repeat}.json"

    def get(self, fixture: Fixture, repeat: int) -> Trial | None:
        try:
            return documents.read(self._path(fixture, repeat), Trial, "")
        except (FileNotFoundError, BuilderError):  # it is a cache, so the fixture runs again
            return None

    def put(self, fixture: Fixture, repeat: int, trial: Trial) -> None:
        files.write(str(self._path(fixture, repeat)), trial.model_dump_json())

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def run_trial(
    fixture: Fixture, agent: Agent, judge: Agent | None, *, install: bool, log: str
) -> Trial:
    """With no judge, only the mechanical bullets get a mark. The transcript goes to `log`."""
    with stage.throwaway(
        fixture.settings, fixture.files, online=agent.SOURCE == "account"
    ) as place:
        agent.enter(place)
        version = agent.version(place)  # each time: a harness can update itself during a batch
        if install:
            place.rig.builder("install", agent.adapter.NAME)
        transcript = agent.ask(place, fixture.prompt)
        shown = agent.hide(transcript.text())
        files.write(log, shown)
        given = [mechanical.mark(b, place, transcript) for b in fixture.bullets if b.checks]
    rest = [bullet.text for bullet in fixture.bullets if not bullet.checks]
    if judge and rest:
        given += grader.grade(judge, rest, transcript, shown)
    else:
        given += [Mark(bullet=text, met=None, why="It needs an agent grader.") for text in rest]
    marks = {m.bullet: m.model_copy(update={"why": agent.hide(m.why)}) for m in given}
    return Trial(
        source="account" if agent.SOURCE == (judge or agent).SOURCE == "account" else "script",
        version=version,
        model=transcript.model or agent.model or "unknown",
        date=results.today(),
        marks=[marks[bullet.text] for bullet in fixture.bullets],
    )


class Plan(NamedTuple):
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

    def cast(self, fixture: Fixture) -> tuple[Agent, Agent | None]:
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
    done, how = journal.get(fixture, repeat), "from the interrupted batch"
    if done is None:
        started = time.monotonic()
        log = f"{plan.transcripts}/{fixture.name}-{repeat}.txt"
        done = run_trial(fixture, *plan.cast(fixture), install=not plan.without, log=log)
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
