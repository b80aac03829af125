"""The commands that can still be seen in a text that cannot be read whole.

A shell runs the lines before a syntax error, so a rule against one of them must still apply.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping

from builder_core.shell.command import Command
from builder_core.shell.limits import Budget, ShellSyntaxError, UnreadableError
from builder_core.shell.parser import Parser
from builder_core.shell.reader import Walker
from builder_core.shell.scope import HOLE, Call, Holes, Scope
from builder_core.shell.syntax import Chain

_MAX_SIZE = 20_000
_MAX_COMMANDS = 500


def _whole_chains(text: str, budget: Budget) -> list[Chain]:
    chains: list[Chain] = []
    depth = budget.depth
    with contextlib.suppress(UnreadableError):
        Parser(text, budget).script(("",), chains)
    budget.depth = depth
    return chains


class _Walker(Walker):
    def _text(self, text: str, call: Call) -> str | None:
        """A fault in the text of an inner shell does not end the outer one."""
        via, depth = self.via, self.budget.depth
        try:
            return super()._text(text, call)
        except ShellSyntaxError:
            self.via, self.budget.depth = via, depth
            return None


def commands(text: str, cwd: str | None, environ: Mapping[str, str]) -> list[Command]:
    start = text[:_MAX_SIZE].replace(HOLE, "").replace("\r\n", "\n")
    if len(text) > _MAX_SIZE:  # a last command that is cut can seem to be another one
        start += " &&"
    budget = Budget(0)
    holes = Holes(budget)
    walker = _Walker(Scope(cwd, environ, holes, budget), holes, budget)
    with contextlib.suppress(UnreadableError, RecursionError):
        walker.walk(_whole_chains(start, budget)[:_MAX_COMMANDS])
    return walker.commands[:_MAX_COMMANDS]
