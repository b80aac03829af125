"""What a session's tool calls did: its edits, its checks and its sends."""

from __future__ import annotations

import json
import os
import shlex
from contextlib import suppress
from typing import Any, NamedTuple

from builder_core.checks import results, runs
from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.guards.classifier import classify
from builder_core.guards.reading import Reading
from builder_core.harness.events import Tool
from builder_core.harness.transcripts import ToolCall
from builder_core.sessions.handoff import excerpts
from builder_core.system import paths, repository

_WORST_FIRST = ("failed", "unknown", "none", "passed")


class Sent(NamedTuple):
    at: float
    kind: str
    #: The command that sends, and the start of the whole call.
    command: str
    call: str
    result: str
    tail: str


def result(call: ToolCall) -> str:
    if call.was_cut:
        return "cut short"
    states = {True: "passed", False: "failed", None: "no result" if call.output is None else "done"}
    return states[call.passed]


def _mcp_kinds(call: ToolCall) -> list[str]:
    arguments: Any = {}
    with suppress(ValueError, RecursionError):  # a transcript cuts long arguments
        arguments = json.loads(call.input)
    server, _, name = call.name.removeprefix("mcp__").rpartition("__")
    return [send.kind for send in classify.of_mcp(server, name, arguments)]


class Calls:
    def __init__(self, cwd: str | None) -> None:
        self._cwd = self._root = cwd if cwd and "\0" not in cwd else "/(unknown)"
        self._named: list[str] = []
        with suppress(BuilderError, OSError, ValueError):
            self._root = repository.project_root(self._cwd)
            self._named = list(Project(self._root).checks().values())
        #: Each file, with the time of its last edit.
        self.edited: dict[str, float] = {}
        self.sent: list[Sent] = []
        self._changed = 0.0
        self._checks: list[tuple[float, dict[str, Any]]] = []

    def add(self, call: ToolCall, at: float) -> str:
        """Returns the call's result. A pipe that hides a failed check does not make it a pass."""
        folder, state = os.path.normpath(os.path.join(self._cwd, call.cwd or "")), result(call)
        for path in call.paths if call.passed is not False and not call.was_cut else ():
            whole = os.path.join(folder, path)
            is_inside = "\0" not in whole and paths.is_within(whole, self._cwd)
            self.edited[os.path.relpath(whole, self._cwd) if is_inside else path] = at
            self._changed = max(self._changed, at if is_inside else 0)
        if call.kind == "mcp":
            self._send(call, at, _mcp_kinds(call), f"{call.name} {call.input}")
        elif call.kind == "shell":
            checked = self._check(call, at, folder)
            state = checked if checked and state == "passed" else state
            for command in Reading(Tool("shell", command=call.input), folder).commands:
                with suppress(BuilderError, OSError, ValueError):
                    kinds = [send.kind for send in classify.of_command(command)]
                    self._send(call, at, kinds, shlex.join(command.words) if kinds else "")
        return state

    def _send(self, call: ToolCall, at: float, kinds: list[str], text: str) -> None:
        if kinds:
            texts = excerpts.start(text, 200), excerpts.start(call.input, 2000)
            tail = excerpts.end(call.output or "", 200)
            self.sent.append(Sent(at, kinds[0], *texts, result(call), tail))

    def _check(self, call: ToolCall, at: float, folder: str) -> str | None:
        found = runs.find(call.input, folder, self._named, self._root)
        if all(run.runs_nothing for run in found):
            return None
        judged = results.judge(found, call.output, call.passed, was_cut=call.was_cut)
        real = [pair for pair in zip(found, judged) if not pair[0].runs_nothing]
        state, cause = min((r for _, r in real), key=lambda r: _WORST_FIRST.index(r.state))
        if call.output is None and call.passed is None:
            state, cause = "none", "the log does not show its end"
        elif state == "passed" and call.passed is False:
            state, cause = "unknown", "the check shows a pass, but the call failed"
        check = {
            "command": excerpts.start("; ".join(run.command for run, _ in real), 300),
            "result": "no result" if state == "none" else state,
            "cause": cause,
            "kinds": sorted({run.kind for run, _ in real}),
            "part": all(run.is_part for run, _ in real),
            "stale": any(run.edits_after for run, _ in real),
            "tail": excerpts.end(call.output or "", 600),
        }
        self._checks.append((at, check))
        return str(check["result"])

    def last_checks(self) -> list[dict[str, Any]]:
        """Newest first. The last one must hide no other kind, and no failure on the same files."""
        checks = sorted(self._checks, key=lambda pair: pair[0])
        if not checks:
            return []
        since = max((at for at in self.edited.values() if at <= checks[-1][0]), default=0)
        latest = {check["command"]: n for n, (_, check) in enumerate(checks)}.values()
        failed = [n for n in latest if checks[n][0] >= since and checks[n][1]["result"] == "failed"]
        by_kind = {kind: n for n, (_, check) in enumerate(checks) for kind in check["kinds"]}
        chosen = sorted({*by_kind.values(), *sorted(failed)[-5:]}, reverse=True)
        return [
            {**check, "stale": check["stale"] or self._changed > at}
            for at, check in map(checks.__getitem__, chosen)
        ]
