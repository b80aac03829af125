"""Give each logged call to the guard, and each logged turn to the stop gate's rule."""

from __future__ import annotations

import json
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from builder_core.checks import results, runs
from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.guards import concern, inspection
from builder_core.guards.concern import Concern
from builder_core.guards.judgement import Judgement
from builder_core.guards.reading import Reading
from builder_core.harness.events import Tool
from builder_core.harness.transcripts import Log, Position, ToolCall
from builder_core.ledger.rules import Rule
from builder_core.record import turn_rule
from builder_core.record.turn_rule import Decision, Ran
from builder_core.replay import edits
from builder_core.sessions import catalog, refresh
from builder_core.sessions.catalog import Session
from builder_core.sessions.refresh import Problem
from builder_core.system import repository

_KEPT_RUNS = 200
_NO_FOLDER = "/(unknown)"
_PROVED = {True: "passed", False: "failed", None: "unknown"}


class Place(NamedTuple):
    harness: str
    session: str
    at: float | None


class Hold(NamedTuple):
    """A call that has concerns."""

    place: Place
    #: "hold", "deny", or "allow" if the person's rules cover it.
    verdict: str
    text: str
    #: Those that gave the verdict.
    concerns: list[Concern]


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


def _tool(call: ToolCall) -> Tool:
    if call.kind != "mcp":
        command = call.input if call.kind == "shell" else ""
        return Tool(call.kind, call.name, command=command, cwd=call.cwd or "", paths=[*call.paths])
    arguments = None
    with suppress(ValueError, RecursionError):  # a transcript cuts long arguments
        arguments = json.loads(call.input)
    server, _, name = call.name.removeprefix("mcp__").partition("__")
    server, name = (server, name) if name else ("", server)
    return Tool("mcp", name, server=server, arguments=arguments if type(arguments) is dict else {})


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
            seen = deque((run._replace(is_current=False) for run in seen), _KEPT_RUNS)
            changed += () if step.is_copy else step.changed
        seen += step.runs
        last = step.role


class Replay:
    """The outcome of the sessions that were played so far. Play the oldest first."""

    def __init__(self, rules: list[Rule]) -> None:
        self._rules = rules
        self._first_logs: dict[int, str] = {}
        self.sessions = self.calls = self.shell_calls = self.skipped = 0
        self.holds: list[Hold] = []
        self.runs: list[tuple[Place, Ran]] = []
        self.endings: list[Ending] = []
        self.problems: list[Problem] = []

    def play(self, session: Session) -> None:
        self.sessions += 1
        project = _project(session.summary.cwd)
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
                yield self._call(turn.tool, place, project, self._is_copy(turn.tool, at, log))
            elif turn.role != "note" and log is session.log:
                yield _Step(at, turn.role)
        self.skipped += position.skipped

    def _is_copy(self, call: ToolCall, at: float | None, log: Log) -> bool:
        """A fork repeats its source's calls. Only a time with milliseconds shows that."""
        if not (at and at % 1):
            return False
        return self._first_logs.setdefault(hash((at, call.input)), log.path) != log.path

    def _call(self, call: ToolCall, place: Place, project: _Project, is_copy: bool) -> _Step:
        self.calls += not is_copy
        self.shell_calls += call.kind == "shell" and not is_copy
        if call.kind == "other":
            return _Step(place.at, "tool")
        text = call.input if call.kind == "shell" else f"{call.name} {call.input}"
        try:
            read = Reading(_tool(call), project.cwd)
            found = [] if is_copy else inspection.concerns(read, place.harness)
        except Exception as error:  # the hook holds such a call too
            why = f"builder could not check it ({type(error).__name__})"
            self._judge([concern.of_kind(concern.UNREAD, why, text, None)], text, place, project)
            return _Step(place.at, "tool")
        self._judge(found, text, place, project)
        names = [os.path.join(read.cwd, name) for name in read.edits if call.passed is not False]
        for command in () if call.was_cut else read.commands:
            names += edits.of_command(command)
        changed = tuple(filter(turn_rule.is_code, edits.within(project.root, names)))
        ran = tuple(_runs(call, read, project)) if call.kind == "shell" else ()
        self.runs += [] if is_copy else [(place, run) for run in ran]
        return _Step(place.at, "tool", changed, ran, is_copy)

    def _judge(self, found: list[Concern], text: str, place: Place, project: _Project) -> None:
        if found:
            judged = Judgement(found, self._rules, project.cwd)
            deciding = judged.refused or list(judged.denied) or judged.uncovered or found
            self.holds.append(Hold(place, judged.verdict, text, deciding))
