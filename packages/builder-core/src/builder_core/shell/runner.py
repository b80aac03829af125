"""Follow one simple command: its assignments, redirects, wrappers and effects on the shell."""

from __future__ import annotations

from builder_core.shell import builtins
from builder_core.shell.command import AFTER_UNKNOWN, Command
from builder_core.shell.expander import Expander
from builder_core.shell.limits import Budget, check_commands
from builder_core.shell.parser import Parser
from builder_core.shell.scope import ARGUMENTS, FUNCTION, HOLE, LEFT, PIPEFAIL, Call, Holes, Scope
from builder_core.shell.syntax import Chain, Compound, Redirect, Simple, is_assignment, plain
from builder_core.shell.wrappers import may_wrap

_EVALUATORS = frozenset(("eval", "trap", "alias", "source", "."))


class Runner(Expander):
    """Each method that runs something returns what it prints, or None if that is not known."""

    def __init__(self, scope: Scope, holes: Holes, budget: Budget) -> None:
        super().__init__(scope, holes, budget)
        self.commands: list[Command] = []
        #: The wrappers around the text that is being read.
        self.via: tuple[str, ...] = ()
        #: The functions that have run, in order.
        self.called: dict[Compound, None] = {}
        #: The local variables of each function that is running.
        self._frames: dict[Compound, list[str]] = {}
        self._env: dict[str, str] = {}
        self._revealed_env: dict[str, str] = {}

    def script(self, chains: list[Chain], outer: Call) -> str | None:
        raise NotImplementedError

    def simple(self, node: Simple, outer: Call) -> str | None:
        scope = self.scope
        if node.words and plain(node.words[0]) in builtins.DECLARERS:
            return self._declare(node, outer)
        words: list[str] = []
        for word in node.words:
            words += self.fields(word)
        call = self.redirected(node.redirects, outer).copy()
        call.words, call.cwd = words, scope.cwd
        checkpoint = scope.checkpoint()
        names = [self.assign(word) for word in node.assignments]
        if not words:
            if node.redirects:
                self.emit(call)
            return None if call.has_input else ""  # $(<file) gives the file's text
        call.env = scope.env()
        if names:
            self.budget.spend(len(call.env))
            call.env = call.env.copy()
            for name in names:
                value = scope.text(name)
                call.env[name] = self.holes.mark("$" + name) if value is None else value
            scope.undo(checkpoint)
        if words[0].startswith(HOLE) and not node.words[0][0].quoted:
            self._run_rest(call)
        if words[0] == "time" and words[1:] and scope.table.get(FUNCTION + words[1]):
            del words[0]
        function = scope.table.get(FUNCTION + words[0])
        is_function = isinstance(function, Compound) and function not in self._frames
        if not is_function and words[0] != "eval":
            return self._run(call)
        for name in names:
            scope.set(name, call.env[name])
            scope.export(name)
        if is_function and isinstance(function, Compound):
            output = self.call_function(function, words[1:], call)
        else:
            output = self._run(call)
        for name in names:
            scope.set(name, None)
        return output

    def _run_rest(self, call: Call) -> None:
        """`$SUDO git push` is a push when the variable is empty."""
        known = (n for n, word in enumerate(call.words) if len(word) != 2 or word[0] != HOLE)
        first = next(known, 0)
        if first and not call.words[first].startswith("-"):
            self._run(call.inner(AFTER_UNKNOWN, call.words[first:]).aside())

    def redirected(self, redirects: list[Redirect], outer: Call) -> Call:
        if not redirects:
            return outer
        call, writes, reads = outer.copy(), list(outer.writes), []
        for redirect in redirects:
            operator, target = redirect.operator, self.string(redirect.target)
            is_stdin = redirect.descriptor in ("", "0")
            if operator.startswith("<<"):
                if is_stdin:
                    call.feed(target + "\n" if operator == "<<<" else target)
            elif operator.endswith("&") and (target.rstrip("-").isdigit() or target == "-"):
                if operator == "<&" and is_stdin:
                    call.feed(None, has_input=target != "-")
            elif operator.startswith("<"):
                reads.append(self.holes.reveal(target))
                if operator == "<>":
                    writes.append(reads[-1])
                if is_stdin:
                    call.feed(self.process_output.get(target), has_input=target != "/dev/null")
            else:
                writes.append(self.holes.reveal(target))
                if operator.endswith(">>"):
                    call.appends += (writes[-1],)
        call.writes, call.reads = tuple(writes), (*call.reads, *reads)
        self.budget.spend((len(call.writes) + len(call.reads)) // 4)
        return call

    def emit(self, call: Call) -> None:
        reveal = self.holes.reveal
        if call.env is not self._env:
            self.budget.spend(sum(map(len, call.env.values())) // 256)
            self._env = call.env
            self._revealed_env = {reveal(k): reveal(v) for k, v in call.env.items()}
        self.budget.spend(1 + len(call.stdin or "") // 256)
        check_commands(len(self.commands) + 1)
        self.commands.append(
            Command(
                [reveal(word) for word in call.words],
                cwd=call.cwd,
                env=self._revealed_env,
                stdin=None if call.stdin is None else reveal(call.stdin),
                has_input=call.has_input,
                writes=call.writes,
                appends=call.appends,
                reads=call.reads,
                via=call.via,
                decides_status=call.decides and LEFT not in self.scope.table,
            )
        )

    def call_function(self, node: Compound, arguments: list[str] | None, call: Call) -> str | None:
        scope = self.scope
        self.called[node] = None
        self._frames[node] = []
        before = scope.get(ARGUMENTS)
        scope.set(ARGUMENTS, arguments)
        checkpoint, had_left = scope.checkpoint(), LEFT in scope.table
        # A compound body counts its own level.
        bare = isinstance(node.bodies[0][0].pipelines[0].commands[0], Simple)
        if bare:
            self.budget.descend()
        output = self.script(node.bodies[0], call)
        self.budget.depth -= bare
        if had_left or LEFT in scope.table:
            # It may have returned before its assignments.
            scope.doubt(checkpoint)
        for name in self._frames.pop(node):
            scope.set(name, None)
        scope.set(ARGUMENTS, before)
        return output

    def _declare(self, node: Simple, outer: Call) -> str | None:
        scope, words, flags = self.scope, [plain(node.words[0])], ""
        for word in node.words[1:]:
            if is_assignment(word):
                names = [self.assign(word)]
                value = scope.text(names[0])
                shown = self.holes.mark("$" + names[0]) if value is None else value
                words.append(f"{names[0]}={shown}")
                self.budget.copy(shown)
            else:
                names = []
                for field in self.fields(word):
                    words.append(field)
                    name, equals, value = field.partition("=")
                    if field.startswith(("-", "+")):
                        flags = (flags + field)[:32]
                    elif HOLE in name:
                        scope.forget_variables()
                    elif name.isidentifier() and "f" not in flags:
                        names.append(name)
                        if equals or words[0] == "local":
                            scope.assign(name, value if equals else None)
            for name in names:
                if words[0] == "export" or "x" in flags:
                    scope.export(name, "n" not in flags and "+" not in flags)
                if words[0] != "export" and flags.strip("-+xrga"):
                    # An integer, a reference or a change of case: the value is not the text.
                    scope.set(name, None)
                if self._frames and words[0] not in ("export", "readonly"):
                    next(reversed(self._frames.values())).append(name)
        for word in node.assignments:
            self.assign(word)
        call = self.redirected(node.redirects, outer).copy()
        call.words, call.cwd, call.env = words, scope.cwd, {}
        self.emit(call)
        return None

    def _run(self, call: Call) -> str | None:
        """A loop, since a frame for each wrapper would use up the stack."""
        depth, output = self.budget.depth, None
        waiting = [(call, depth)]
        while waiting:
            call, self.budget.depth = waiting.pop()
            if call.script is not None:
                output = self._new_shell(call, call.script)
                continue
            name = call.words[0]
            program = name.rpartition("/")[2].removesuffix(".exe")
            if call.same_shell and name in _EVALUATORS:
                output = self._evaluate(call)
                continue
            inner = []
            if may_wrap(program):
                from builder_core.shell.unwrap import unwrap

                self.budget.spend((len(call.words) + len(call.env)) // 2)
                inner = unwrap(call, program, self)
            if inner:
                if inner[0].via[-1:] in (("find -exec",), ("fd -x",)):
                    # It does work of its own too, such as -delete.
                    self.emit(call)
                self.budget.descend()
                waiting += [(each, self.budget.depth) for each in reversed(inner)]
                continue
            self.emit(call)
            output = builtins.output(call.words, call.stdin, self.scope, self.budget)
            if call.same_shell and name == "let":
                self.forget_names(" ".join(call.words[1:]))
            elif call.same_shell:
                builtins.apply(call.words, self.scope, self.budget)
        if "exec" in call.via[len(self.via) :]:
            self.scope.set(LEFT, None)
        self.budget.depth = depth
        return None if call.writes[-1:] not in ((), ("/dev/null",)) else output

    def _text(self, text: str, call: Call) -> str | None:
        self.budget.spend(1 + len(text) // 4)
        outer = call.copy()
        outer.script, outer.same_shell, outer.fresh, outer.pipefail = None, True, False, False
        via, self.via = self.via, call.via
        output = self.script(Parser(text, self.budget).script(("",)), outer)
        self.via = via
        return output

    def _new_shell(self, call: Call, text: str) -> str | None:
        parent = self.scope
        scope = Scope(call.cwd, {} if call.fresh else parent.environ, self.holes, self.budget)
        self.budget.spend(len(call.env))
        for name, value in call.env.items():
            scope.set(name, value)
            scope.export(name)
        for name in parent.environ:
            if parent.get(name) is None and name not in call.env:
                scope.set(name, None)
        self.budget.spend(len(parent.environ) // 16)
        scope.set("0", call.words[0] if call.words else None)
        scope.set(ARGUMENTS, call.words[1:])
        scope.set(PIPEFAIL, "on" if call.pipefail else "")
        self.scope = scope
        output = self._text(text, call.aside() if LEFT in parent.table else call)
        self.scope = parent
        return output

    def _evaluate(self, call: Call) -> str | None:
        """The builtins that hand text to this same shell."""
        scope, (name, *rest) = self.scope, call.words
        rest = rest[1:] if rest[:1] == ["--"] else rest
        self.budget.descend()
        if name == "eval":
            text = " ".join(rest)
            output = self._text(text, call.inner(name, []))
            if text.startswith(HOLE):
                scope.forget_variables()
            return output
        if name in ("source", ".") and rest:
            known = call.stdin if rest[0] == "/dev/stdin" else self.process_output.get(rest[0])
            if known is not None:
                return self._text(known, call.inner("source", []))
            self.emit(call.inner("source", rest))
            scope.forget_variables()
            return None
        self.emit(call)
        if name == "alias":
            texts = [word.partition("=")[2] for word in rest]
        else:
            texts = rest[:1] if len(rest) > 1 and not rest[0].startswith("-") else []
        for text in texts:
            # It runs later, when the variables may hold anything.
            checkpoint, had_left = scope.checkpoint(), LEFT in scope.table
            scope.forget_variables()
            self._text(text, call.inner(name, []).aside())
            if LEFT in scope.undo(checkpoint) and not had_left:
                scope.set(LEFT, None)
        if name == "alias" and any(texts):
            # From here on, a command's name does not say what gives the status.
            scope.set(LEFT, None)
        return None
