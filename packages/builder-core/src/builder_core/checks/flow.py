"""Where each command of a call stands: what becomes of its exit status and of its output."""

from __future__ import annotations

import os
from typing import NamedTuple

from builder_core.shell import reader
from builder_core.shell.command import Command
from builder_core.shell.limits import Budget, UnreadableError
from builder_core.shell.scope import PIPEFAIL, Call, Holes, Scope
from builder_core.shell.syntax import Chain, Compound, Pipeline, Simple, plain

#: Each run is compared with each other command, so their number needs a bound.
_MAX_STEPS = 500
#: These pass on the end of their input as it is.
PLAIN_FILTERS = frozenset(("tail", "cat", "tee"))
#: These prepare or announce a check, and do not fail in practice.
GLUE = frozenset(
    ("", "cd", "pushd", "popd", "export", "unset", "set", "echo", "printf", "true", ":", "pwd")
)


class Level(NamedTuple):
    """One script around a command, and the command's place in it."""

    chain: Chain
    pipeline: Pipeline
    node: Simple | Compound
    #: The chain after its own.
    following: Chain | None
    pipefail: bool

    @property
    def filters(self) -> list[str]:
        """The programs that its output goes through."""
        nodes = self.pipeline.commands
        return [_program(node) for node in nodes[nodes.index(self.node) + 1 :]]

    @property
    def drops_status(self) -> bool:
        """The script goes on to another command, whatever its status."""
        later = self.chain.pipelines[self.chain.pipelines.index(self.pipeline) + 1 :]
        return bool(self.following) or self.chain.background or any(p.after == "||" for p in later)

    @property
    def gives_status(self) -> bool:
        """If the script fails, nothing else in it can be the cause."""
        piped = [node for node in self.pipeline.commands if node is not self.node]
        chained = [n for p in self.chain.pipelines if p is not self.pipeline for n in p.commands]
        return all(_program(node) in GLUE for node in chained) and (
            not self.pipefail or all(_program(node) in GLUE | PLAIN_FILTERS for node in piped)
        )


class Step(NamedTuple):
    command: Command
    #: The words with their wrappers, and the folder that these start in.
    typed: list[str]
    typed_in: str | None
    #: Outermost first.
    levels: tuple[Level, ...]
    #: It runs in a substitution, so its output is not shown.
    is_captured: bool

    @property
    def is_detached(self) -> bool:
        return any(level.chain.background for level in self.levels) or "setsid" in self.command.via

    @property
    def is_filter(self) -> bool:
        return any(level.node is not level.pipeline.commands[0] for level in self.levels)


def _program(node: Simple | Compound) -> str:
    if isinstance(node, Compound):
        return "("
    return (plain(node.words[0]).rpartition("/")[2] or "$") if node.words else ""


class _Tracer(reader.Walker):
    def __init__(self, scope: Scope, holes: Holes, budget: Budget) -> None:
        super().__init__(scope, holes, budget)
        self.steps: dict[Command, Step] = {}
        self._places: dict[Simple | Compound, tuple[Chain, Pipeline, Chain | None]] = {}
        self._levels: list[Level] = []
        self._typed: list[Call] = []
        self._captures = 0

    def script(self, chains: list[Chain], outer: Call) -> str | None:
        for chain, following in zip(chains, [*chains[1:], None]):
            for pipeline in chain.pipelines:
                for node in pipeline.commands:
                    self._places[node] = chain, pipeline, following
        return super().script(chains, outer)

    def substitute(self, script: list[Chain]) -> str | None:
        self._captures += 1
        output = super().substitute(script)
        self._captures -= 1
        return output

    def _enter(self, node: Simple | Compound) -> None:
        chain, pipeline, following = self._places[node]
        self._levels.append(
            Level(chain, pipeline, node, following, bool(self.scope.text(PIPEFAIL)))
        )

    def simple(self, node: Simple, outer: Call) -> str | None:
        self._enter(node)
        output = super().simple(node, outer)
        self._levels.pop()
        return output

    def _compound(self, node: Compound, outer: Call) -> str | None:
        self._enter(node)
        output = super()._compound(node, outer)
        self._levels.pop()
        return output

    def _run(self, call: Call) -> str | None:
        self._typed.append(call)
        output = super()._run(call)
        self._typed.pop()
        return output

    def emit(self, call: Call) -> None:
        super().emit(call)
        typed = self._typed[-1] if self._typed else call
        words = [self.holes.reveal(word) for word in typed.words]
        command = self.commands[-1]
        self.steps[command] = Step(
            command, words, typed.cwd, tuple(self._levels), bool(self._captures)
        )


def steps(text: str, cwd: str | None) -> list[Step] | None:
    """Each command of the text, in order. None if the text cannot be read, or is far too long."""
    home = {"HOME": os.environ["HOME"]} if "HOME" in os.environ else {}
    try:
        tracer = reader.follow(_Tracer, text.removeprefix("\ufeff"), cwd, home)
    except UnreadableError:
        return None
    if len(tracer.commands) > _MAX_STEPS:
        return None
    return [tracer.steps[command] for command in tracer.commands]
