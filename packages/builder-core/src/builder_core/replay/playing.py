"""Read the logs: keep the calls for the guard, and give each turn to the stop gate's rule."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from builder_core.checks import results, runs
from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.guards.reading import Reading
from builder_core.harness.transcripts import Log, Position, ToolCall
from builder_core.record import turn_rule
from builder_core.record.turn_rule import Decision, Ran
from builder_core.replay import edits, guarding
from builder_core.replay.guarding import Logged, Place
from builder_core.replay.stand_ins import Clues
from builder_core.sessions import catalog, refresh
from builder_core.sessions.catalog import Session
from builder_core.sessions.refresh import Problem
from builder_core.system import repository

_KEPT_RUNS = 200
_NO_FOLDER = "/(unknown)"
_PROVED = {True: "passed", False: "failed", None: "unknown"}


class Ending(NamedTuple):
    """A turn that changed code. Its place is the person's message."""

    place: Place
    decision: Decision


class _Step(NamedTuple):
    """What the stop gate needs of one entry in a log."""

    at: float | None
    role: str
    changed: tuple[str, ...] = ()
    runs: tuple[Ran, ...] = ()
    #: An earlier log has it too, so it is counted already.
    is_copy: bool = False


class _Project(NamedTuple):
    cwd: str
    root: str
    named: tuple[str, ...]


def _project(logged: str | None) -> _Project:
    cwd = logged if logged and os.path.isabs(logged) and "\0" not in logged else _NO_FOLDER
    root, named = cwd, []
    with suppress(BuilderError, OSError, ValueError):
        root = repository.project_root(cwd)
        named = list(Project(root).checks().values())
    return _Project(cwd, root, tuple(named))


def _runs(call: ToolCall, read: Reading, project: _Project) -> Iterator[Ran]:
    found = runs.find(call.input, read.cwd, project.named, project.root)
    judged = results.judge(found, call.output, call.passed, was_cut=call.was_cut) if found else []
    for run, (state, cause) in zip(found, judged):
        yield turn_rule.as_ran(run, state, cause, is_current=not run.edits_after)
    proves = any("builder prove" in command.via for command in read.commands) or any(
        own.name == "prove" and "--check" not in own.command.words for own in read.own.values()
    )
    if proves and not found and not call.was_cut:
        yield Ran("builder prove", "test", _PROVED[call.passed], True)


def _endings(steps: Iterable[_Step]) -> Iterator[tuple[float | None, Decision]]:
    """A turn that the person's next message cut short never comes to the stop gate."""
    seen: deque[Ran] = deque(maxlen=_KEPT_RUNS)
    changed: list[str] = []
    start, last = None, ""
    for step in (*steps, _Step(None, "end")):
        if step.role in ("person", "end"):
            decision = turn_rule.decide(changed, True, list(seen))
            if decision.path and step.role == "person" and last != "agent":
                yield start, Decision(turn_rule.QUIET, "the turn was cut short", decision.path)
            elif decision.path:
                yield start, decision
            start, changed = step.at, []
        if step.changed:
            seen = deque((run.replace(is_current=False) for run in seen), _KEPT_RUNS)
            changed += () if step.is_copy else step.changed
        seen += step.runs
        last = step.role


class Replay:
    """The outcome of the sessions that were played so far. Play the oldest first."""

    def __init__(self) -> None:
        self._first_logs: dict[int, str] = {}
        self.sessions = self.calls = self.shell_calls = self.skipped = 0
        #: The calls with a concern. They are judged last, when the clues are complete.
        self.guarded: list[Logged] = []
        self.clues = Clues()
        self.runs: list[tuple[Place, Ran]] = []
        self.endings: list[Ending] = []
        self.problems: list[Problem] = []

    def play(self, session: Session) -> None:
        self.sessions += 1
        project = _project(session.summary.cwd)
        self.clues.start(project.cwd, session.summary.branch)
        steps: list[_Step] = []
        for log in (session.log, *session.subagents):
            try:
                steps.extend(self._steps(session, log, project))
            except Exception as error:  # one bad log must not hide the others
                self.problems.append(Problem(session.harness, log.path, refresh.cause(error)))
        # This puts a subagent's calls in their turn, and a slow call where it started.
        steps.sort(key=lambda step: step.at or 0)
        for at, decision in _endings(steps):
            self.endings.append(Ending(Place(session.harness, session.id, at), decision))

    def _steps(self, session: Session, log: Log, project: _Project) -> Iterator[_Step]:
        provider, position, at = catalog.provider(session.harness), Position(), None
        assert provider
        for turn in provider.turns(log, position):
            at = turn.at or at
            if turn.tool:
                place = Place(session.harness, session.id, at)
                folder = os.path.normpath(os.path.join(project.cwd, turn.tool.cwd or ""))
                branch = turn.branch or self.clues.branch(folder)
                logged = Logged(place, turn.tool, folder, branch)
                yield self._call(logged, project, self._is_copy(turn.tool, at, log))
                self.clues.note(turn.tool, folder)
            elif turn.role != "note" and log is session.log:
                yield _Step(at, turn.role)
        self.skipped += position.skipped

    def _is_copy(self, call: ToolCall, at: float | None, log: Log) -> bool:
        """A fork repeats its source's calls. Only a time with milliseconds shows that."""
        if not (at and at % 1):
            return False
        return self._first_logs.setdefault(hash((at, call.input)), log.path) != log.path

    def _call(self, logged: Logged, project: _Project, is_copy: bool) -> _Step:
        place, call = logged.place, logged.call
        self.calls += not is_copy
        self.shell_calls += call.kind == "shell" and not is_copy
        if call.kind == "other":
            return _Step(place.at, "tool")
        read, found = guarding.inspect(logged, logged.folder)
        if found and not is_copy:
            self.guarded.append(logged._replace(call=call.replace(output=None)))
        if read is None:
            return _Step(place.at, "tool")
        names = [os.path.join(read.cwd, name) for name in read.edits if call.passed is not False]
        for command in () if call.was_cut else read.commands:
            names += edits.of_command(command)
        changed = tuple(filter(turn_rule.is_code, edits.within(project.root, names)))
        ran = tuple(_runs(call, read, project)) if call.kind == "shell" else ()
        self.runs += [] if is_copy else [(place, run) for run in ran]
        return _Step(place.at, "tool", changed, ran, is_copy)
