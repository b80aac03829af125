"""What verify needs from an adapter package."""

from __future__ import annotations

from pathlib import Path
from typing import Protocol

from builder_core.basics import registry
from builder_core.tooling.verify.script import Action, Call
from builder_core.tooling.verify.wires import Wire


class Runner(Protocol):
    """`builder_<name>/runner.py`. A harness that cannot use a scripted model has none.

    It can also set `SLOW_START`, which keeps most of its real tests out of the usual test run.
    """

    #: The package and version that the tests pass on.
    NPM_PACKAGE: str
    WIRE: Wire
    #: By default, the agent's commands can write only in the worktree.
    SANDBOXED: bool

    def prepare(self, home: Path, project: Path, url: str, mcp: list[str]) -> dict[str, str]:
        """Set up the model and an MCP server. Write only in `home`, and return the variables."""

    def arguments(self, prompt: str, *, resume: bool) -> list[str]:
        """The arguments of one headless run, with the shell approved in advance."""

    def compaction(self) -> tuple[str | None, int]:
        """The prompt that compacts a session, or the token count that forces it."""

    def calls(self, action: Action) -> list[Call]:
        """The harness's own tool calls for an action."""

    def skill_line(self, name: str) -> str:
        """The text that lists one of builder's skills in a request."""


def find(harness: str) -> Runner | None:
    if not registry.has_part(harness, "runner"):
        return None
    found: Runner = registry.part(harness, "runner")
    return found
