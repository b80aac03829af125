"""What the scripted model does, in words that each adapter's `runner.py` can translate."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Union

from builder_core.harness import registry
from builder_core.harness.contract import Runner as Runner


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
    #: A pattern for a value in an earlier result. Its last match replaces `{taken}` in `arguments`.
    takes: str | None = None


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


def find(harness: str) -> Runner | None:
    return registry.runner(harness)
