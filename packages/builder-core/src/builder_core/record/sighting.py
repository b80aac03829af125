"""Turn the runs in one shell call of the agent into receipts."""

from __future__ import annotations

import os
import shlex
from typing import NamedTuple

from builder_core.checks import named, results, runs
from builder_core.checks.runs import Run
from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.harness.events import Event, Tool
from builder_core.ledger import records
from builder_core.ledger.record import Record
from builder_core.record import code, proof, receipt, turn_calls, turn_rule
from builder_core.record.line import Line
from builder_core.record.tree import Tree
from builder_core.record.work import UNASKED
from builder_core.system import repository
from builder_core.text.quoting import one_line

_SECONDS = 20


class Call(NamedTuple):
    command: str
    cwd: str
    started: float | None
    #: When the harness first came back from it. A job goes on after that.
    returned: float


class _Seen(NamedTuple):
    run: Run
    state: str
    cause: str
    #: Why it says nothing about the tree as it is now. Empty if it does.
    flaw: str


def _required(root: str) -> dict[str, str]:
    try:
        return Project(root).checks()
    except BuilderError:  # `builder prove` and the stop gate report it
        return {}


def _find(text: str, cwd: str, root: str) -> list[Run]:
    return runs.find(text, cwd, named=tuple(_required(root).values()), root=root)


def find(call: Call) -> list[Run]:
    found = _find(call.command, call.cwd, repository.project_root(call.cwd))
    return [run._replace(cwd=run.cwd and os.path.realpath(run.cwd)) for run in found]


class _Receipts:
    """The receipts of one call in one worktree."""

    def __init__(self, line: Line, tree: Tree, call: Call, end: Tool) -> None:
        self.line, self.tree, self.root, self.output = line, tree, tree.repo.root, end.output
        self.required = _required(self.root)
        ended = end.ended or call.returned
        self.seconds = call.started and max(ended - call.started, 0)
        self.fingerprint, self.code = tree.fingerprint(), code.fingerprint(tree)

    def _meets(self, some: list[Run], text: str) -> str | None:
        return named.match(some, text, self.root) if some else None

    def _make(self, seen: _Seen, command: str, name: str | None, *, is_part: bool) -> Record:
        is_decided = seen.state in ("passed", "failed")
        # An older builder takes each receipt with a fingerprint and exit 0 as a whole proof.
        is_plain = is_decided and (name or (seen.run.kind == "test" and not is_part))
        made = receipt.make(
            self.line,
            command,
            name=name,
            code=int(seen.state != "passed"),
            seconds=self.seconds,
            output=self.output,
            fingerprint=self.fingerprint if is_plain and not seen.flaw else None,
            cause=seen.flaw or (None if is_decided else seen.cause),
        )
        made.data.update(
            result=seen.state, kind=seen.run.kind, runner=seen.run.runner, is_part=is_part
        )
        if not seen.flaw:
            made.data.update(tree=self.fingerprint, code=self.code)
        return made

    def _passed_before(self) -> list[Run]:
        checks = proof.Proof(self.line, _SECONDS, self.tree).checks
        passed = [check.command for check in checks if check.state == proof.FRESH]
        return [run for text in passed for run in _find(text, self.root, self.root)]

    def _whole(self, mine: list[_Seen], text: str) -> _Seen | None:
        """The result of a named check, if all of it has run on this tree."""
        mine = [seen for seen in mine if not seen.flaw] or mine
        every = [seen.run for seen in mine]
        passed = [seen.run for seen in mine if seen.state == "passed"]
        ran = [turn_rule.as_ran(seen.run, seen.state) for seen in mine]
        failed = [mine[ran.index(each)] for each in turn_rule.open_failures(ran)]
        test = next((seen for seen in mine if seen.run.kind == "test"), mine[0])
        if self._meets(every, text) != "whole":
            if passed != every or self._meets(self._passed_before() + passed, text) != "whole":
                return None
        elif failed or self._meets(passed, text) != "whole":
            return (failed or [seen for seen in mine if seen.state != "passed"])[-1]
        return test._replace(state="passed")

    def _own(self, seen: _Seen) -> Record:
        command, folder = seen.run.command, seen.run.cwd or self.root
        if folder != self.root:
            command = f"cd {shlex.quote(os.path.relpath(folder, self.root))} && {command}"
        wholes = [text for text in self.required.values() if self._meets([seen.run], text)]
        made = self._make(seen, command, None, is_part=seen.run.is_part or bool(wholes))
        made.data.update({UNASKED: True, "part_of": list(map(proof.key, wholes))})
        if command in self.required.values():  # the same words, such as after an `export`
            made.data.update(key=proof.key(f"part of {command}"), fingerprint=None)
        return made

    def of(self, sightings: list[_Seen]) -> list[Record]:
        wholes, covered = [], []
        for name, text in self.required.items():
            mine = [seen for seen in sightings if self._meets([seen.run], text)]
            if mine and (whole := self._whole(mine, text)):
                wholes.append(self._make(whole, text, name, is_part=False))
                covered += [
                    seen
                    for seen in mine
                    if whole.state == "passed" or self._meets([seen.run], text) == "whole"
                ]
        return [self._own(seen) for seen in sightings if seen not in covered] + wholes


def _moved(event: Event, call: Call, tree: Tree, *, edits_first: bool) -> str:
    """pre-tool can start no process, so there is no earlier fingerprint. File times stand in."""
    if not call.started:
        return ""
    edits_itself = edits_first and turn_calls.last_edit(event) < call.started
    path = code.changed_after(tree, call.returned if edits_itself else call.started)
    return path and one_line(f"the tree changed during the run: {path}")


def keep(event: Event, call: Call, end: Tool) -> None:
    found = find(call)
    judged = results.judge(found, end.output, end.passed, was_cut=end.was_cut)
    by_root: dict[str, list[_Seen]] = {}
    for run, result in zip(found, judged):
        flaw = "a later command of its call can change files" if run.edits_after else ""
        seen = _Seen(run, result.state, result.cause, flaw)
        if run.cwd is None:
            seen = seen._replace(state="unknown", cause="builder cannot tell its folder")
        if repo := repository.find(run.cwd or call.cwd):
            by_root.setdefault(repo.root, []).append(seen)
    for root, sightings in by_root.items():
        line = Line(root)
        if line.found:
            tree = Tree(line.found, _SECONDS)
            moved = _moved(event, call, tree, edits_first=sightings[-1].run.edits_before)
            sightings = [seen._replace(flaw=seen.flaw or moved) for seen in sightings]
            for made in _Receipts(line, tree, call, end).of(sightings):
                made.at = min(made.at, end.ended or made.at)
                records.add(made, event.cwd)
