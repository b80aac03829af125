"""Say which commands a piece of shell text runs. This touches no file, process or variable."""

from __future__ import annotations

from builder_core.shell.holes import HOLE, Holes
from builder_core.shell.limits import MAX_SIZE, Budget, UnreadableError, too_deep, too_large
from builder_core.shell.parser import Parser
from builder_core.shell.scope import Scope
from builder_core.shell.walker import Walker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from builder_core.shell.command import Command

__all__ = ["UnreadableError", "read"]


def read(text: str, cwd: str | None, environ: Mapping[str, str] = {}) -> list[Command]:
    """Each command that the text can run, in order of execution.

    Every branch counts, and a loop's body counts once. `environ` gives the variables that the text
    starts with. Commands can share one `env`, so do not change it.
    """
    if len(text) > MAX_SIZE or len(text.encode("utf-8", "replace")) > MAX_SIZE:
        raise too_large()
    budget = Budget(len(text))
    holes = Holes(budget)
    walker = Walker(Scope(cwd, environ, holes, budget), holes, budget)
    # bash drops a NUL from its input too.
    text = text.replace(HOLE, "").replace("\r\n", "\n")
    try:
        walker.walk(Parser(text, budget).script(("",)))
    except RecursionError:
        # The limit on depth fits Python's stack, unless the caller has used much of it.
        raise too_deep() from None
    return walker.commands
