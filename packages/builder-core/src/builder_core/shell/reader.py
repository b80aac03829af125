"""Say which commands a piece of shell text runs. This touches no file, process or variable."""

from __future__ import annotations

from builder_core.shell.command import Command, Word
from builder_core.shell.limits import MAX_SIZE, Budget, UnreadableError, too_deep, too_large
from builder_core.shell.parser import Parser
from builder_core.shell.runner import Runner
from builder_core.shell.scope import FOLDER, FUNCTION, HOLE, PIPEFAIL, Call, Holes, Scope
from builder_core.shell.syntax import LITERAL, Chain, Compound, Pipeline, Simple, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import TypeVar

    W = TypeVar("W", bound="Walker")


__all__ = ["UnreadableError", "read"]


_SUCCEEDS = frozenset(("cd", "pushd", "popd", "mkdir", "export", "set", "echo", "true", ":"))


class Walker(Runner):
    def __init__(self, scope: Scope, holes: Holes, budget: Budget) -> None:
        super().__init__(scope, holes, budget)
        self._defined: list[tuple[Compound, str | None, tuple[str, ...]]] = []
        self._in_first_pass = False
        self._needs_second_pass = False

    def walk(self, chains: list[Chain]) -> None:
        top = Call()
        top.decides = True
        self.script(chains, top)
        if self._defined:
            self.scope.forget_variables()
        # A function that is not called here can be called by a child shell or by the next text.
        for function, cwd, via in self._defined:
            if function not in self.called:
                checkpoint, call = self.scope.checkpoint(), Call()
                self.scope.set(FOLDER, cwd)
                self.via = call.via = via
                self.call_function(function, None, call)
                self.scope.undo(checkpoint)

    def substitute(self, script: list[Chain]) -> str | None:
        call = Call()
        call.via = self.via
        self.budget.descend()
        checkpoint = self.scope.checkpoint()
        output = self.script(script, call)
        self.scope.undo(checkpoint)
        self.budget.ascend()
        return output if script else None

    def script(self, chains: list[Chain], outer: Call) -> str | None:
        scope, aside = self.scope, outer.aside()
        outputs: list[str | None] = []
        for chain in chains:
            pipelines = chain.pipelines
            # Only those after the last || must succeed, and not the one right after it.
            deciding = 0 if chain is chains[-1] and not chain.background else len(pipelines)
            for place, pipeline in enumerate(pipelines):
                if pipeline.after == "||":
                    deciding = max(deciding, place + 1)
            start = scope.checkpoint()
            unsure: int | None = None
            for place, pipeline in enumerate(pipelines):
                if pipeline.after == "||":
                    if unsure is not None:
                        scope.doubt(unsure)
                    unsure = scope.checkpoint()
                elif place and unsure is None and not _succeeds(pipelines[place - 1]):
                    unsure = scope.checkpoint()
                call = outer if place >= deciding and not pipeline.hides_status else aside
                output = self._pipeline(pipeline, call)
                outputs.append(output if unsure is None else None)
                if pipeline.after == "||" and unsure is not None:
                    scope.doubt(unsure)
                    unsure = scope.checkpoint()
            if chain.background:
                scope.undo(start)
            elif unsure is not None:
                scope.doubt(unsure)
        if None in outputs:
            return None
        known = [output for output in outputs if output]
        self.budget.spend(sum(map(len, known)) // 64)
        return "".join(known)

    def _pipeline(self, pipeline: Pipeline, outer: Call) -> str | None:
        scope, nodes, output = self.scope, pipeline.commands, None
        files: tuple[str, ...] = ()
        for node in nodes:
            call, is_last = outer, node is nodes[-1]
            if len(nodes) > 1:
                call = outer.copy()
                if node is not nodes[0]:
                    call.feed(output, files)
                if not is_last:
                    call.writes = ()
                    call.decides = outer.decides and bool(scope.text(PIPEFAIL))
            checkpoint, count = scope.checkpoint(), len(self.commands)
            if isinstance(node, Simple):
                output = self.simple(node, call)
            else:
                output = self._compound(node, call)
            if not is_last:
                scope.undo(checkpoint)
                files = self._printed_files() if len(self.commands) > count else ()
            elif len(nodes) > 1:
                # zsh runs the last command in this shell, and bash does not.
                scope.doubt(checkpoint)
        return output

    def _printed_files(self) -> tuple[str, ...]:
        last = self.commands[-1]
        if last.program != "cat":
            return ()
        self.budget.spend(len(last.reads) // 4)
        return (*last.reads, *(word for word in last.words[1:] if not word.startswith("-")))

    def _compound(self, node: Compound, outer: Call) -> str | None:
        scope, output = self.scope, None
        self.budget.spend(1)
        if node.kind == "function":
            scope.set(FUNCTION + node.names[0], node)
            self._defined.append((node, scope.cwd, self.via))
            return ""
        call, count = self.redirected(node.redirects, outer), len(self.commands)
        # Arithmetic counts its own level.
        levels = node.kind != "test"
        if levels:
            self.budget.descend()
        for word in node.words:
            self.string(word)
        checkpoint = scope.checkpoint()
        if node.kind == "loop":
            self._loop(node, call.aside())
        elif node.kind == "group" or node.kind == "subshell":
            output = self.script(node.bodies[0], call)
            if node.kind == "subshell":
                scope.undo(checkpoint)
        else:
            for place, body in enumerate(node.bodies):
                checkpoint = scope.checkpoint()
                self.script(body, call.aside())
                if place or node.kind == "case":
                    scope.doubt(checkpoint)
        self.budget.depth -= levels
        if node.redirects and len(self.commands) == count:
            bare = call.copy()
            bare.words, bare.cwd = [], scope.cwd
            self.emit(bare)
        return output

    def _loop(self, node: Compound, call: Call) -> None:
        """A later round sees what an earlier one set, so a loop that sets a value is read again.

        Loops inside a first pass leave that to the outer one, or nesting would double the time.
        """
        scope, count, nested = self.scope, len(self.commands), self._in_first_pass
        called = len(self.called)
        for name in node.names:
            scope.assign(name, None)
        if not nested:
            self._needs_second_pass = False
        for first in (True, False):
            self._in_first_pass = first
            checkpoint = scope.checkpoint()
            for body in node.bodies:
                self.script(body, call)
            if scope.doubt(checkpoint):
                self._needs_second_pass = True
            if nested or not first or not self._needs_second_pass:
                break
            del self.commands[count:]
            while len(self.called) > called:
                self.called.popitem()
        self._in_first_pass = nested
        programs = [each.words[0] for each in self.commands[count:] if each.words]
        if unknown := " ".join(word for word in programs if isinstance(word, Word)):
            self._each_round(node, call, count, unknown.replace("${", "$"))

    def _each_round(self, node: Compound, call: Call, count: int, programs: str) -> None:
        """Where a loop's variable is the program and the text shows its values, read each round."""
        names, separator = (node.names[:1], None) if node.names else _read_by(node.bodies[0])
        if not any("$" + name in programs for name in names):
            return
        if node.names:
            before = len(self.commands)
            rounds = [[item] for word in node.words for item in self.fields(word)]
            del self.commands[before:]
        else:
            lines = (call.stdin or "").split("\n")
            rounds = [line.split(separator, len(names) - 1) for line in lines if line.strip()]
        if rounds:
            del self.commands[count:]
        for values in rounds:
            checkpoint = self.scope.checkpoint()
            for body in node.bodies:
                for name, value in zip(names, values + [""] * len(names)):
                    self.scope.assign(name, value)
                self.script(body, call)
            self.scope.doubt(checkpoint)


def _read_by(condition: list[Chain]) -> tuple[list[str], str | None]:
    """The variables of `while IFS=, read A B`, and its separator."""
    first = condition[0].pipelines[0].commands[0] if condition else None
    if not isinstance(first, Simple) or not first.words or plain(first.words[0]) != "read":
        return [], None
    names = [name for name in map(plain, first.words[1:]) if name.isidentifier()]
    settings = ("".join(part.text for part in word) for word in first.assignments)
    separator = next((text[4:5] for text in settings if text.startswith("IFS=")), "")
    return names or ["REPLY"], separator or None


def _succeeds(pipeline: Pipeline) -> bool:
    node = pipeline.commands[-1]
    if pipeline.hides_status or not isinstance(node, Simple):
        return False
    if node.words:
        return plain(node.words[0]) in _SUCCEEDS
    return all(part.kind == LITERAL for word in node.assignments for part in word)


def read(text: str, cwd: str | None, environ: Mapping[str, str] = {}) -> list[Command]:
    """Each command that the text can run, in order of execution.

    Every branch counts, and a loop's body counts once, unless its items are commands. `environ`
    gives the variables that the text starts with. Commands can share one `env`, so do not change
    it.
    """
    return follow(Walker, text, cwd, environ).commands


def follow(kind: type[W], text: str, cwd: str | None, environ: Mapping[str, str] = {}) -> W:
    """Take a walker of this kind through the text."""
    if len(text) > MAX_SIZE or len(text.encode("utf-8", "replace")) > MAX_SIZE:
        raise too_large()
    budget = Budget(len(text))
    holes = Holes(budget)
    walker = kind(Scope(cwd, environ, holes, budget), holes, budget)
    # bash drops a NUL from its input too.
    text = text.replace(HOLE, "").replace("\r\n", "\n")
    try:
        walker.walk(Parser(text, budget).script(("",)))
    except RecursionError:
        # The limit on depth fits Python's stack, unless the caller has used much of it.
        raise too_deep() from None
    return walker
