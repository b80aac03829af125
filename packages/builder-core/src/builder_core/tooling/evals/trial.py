"""Run one fixture once, and grade it."""

from __future__ import annotations

from builder_core.basics import files
from builder_core.tooling.evals import grader, mechanical, results, stage
from builder_core.tooling.evals.agents import Agent
from builder_core.tooling.evals.fixtures import Fixture
from builder_core.tooling.evals.marks import Mark, Trial


def run(fixture: Fixture, agent: Agent, judge: Agent | None, *, install: bool, log: str) -> Trial:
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
