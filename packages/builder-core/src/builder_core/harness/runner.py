"""MERGED
What the scripted model does, in words that every harness can translate.
What verify needs from an adapter package.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Union

from builder_core.harness import registry

if TYPE_CHECKING:
    from builder_core.harness.wires import Wire


@dataclass(frozen=True)
class Say:
    """End the turn with this text."""

    text: str = "done"


@dataclass(frozen=True)
class Call:
    """A call of one harness's own tool. Text in place of arguments is a free-form input."""

    name: str
    arguments: dict[str, Any] | str
    namespace: str | None = None


@dataclass(frozen=True)
class Shell:
    """Run a command. `{builder}` in it becomes the command that the start text gives."""

    command: str


@dataclass(frozen=True)
class Subagent:
    """Start a subagent that takes these turns. The prompt must occur in no other message."""

    prompt: str
    turns: list[Turn] = field(default_factory=list)


@dataclass(frozen=True)
class Mcp:
    """Call the one tool of the rig's chat server."""

    arguments: dict[str, Any]


#: The names of the rig's MCP server and of its tool.
MCP_SERVER, MCP_TOOL = "chat", "send_message"
Action = Union[Shell, Subagent, Mcp]
Reply = Union[Say, Call]
Turn = Union[Action, Reply]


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
