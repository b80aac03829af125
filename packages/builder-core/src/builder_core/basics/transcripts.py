"""The canonical transcript. Each adapter's `transcript.py` turns its harness's log into this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol


class Tokens(NamedTuple):
    """`input` does not include what was read from, or written to, the prompt cache."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Log(NamedTuple):
    """Where one agent session, or one subagent, is stored. Listing logs reads no content."""

    #: The harness's own id. A top-level session's is the one that its hooks get.
    id: str
    path: str
    #: It changes whenever the content does.
    stamp: str
    modified: float
    #: In bytes, for a progress display.
    size: int = 0


@dataclass
class Requests:
    """The model requests of one reading, for a harness whose logs repeat each other's.

    The index counts each id once, for the log that started first, in place of `Summary.tokens`.
    """

    tokens: dict[str, Tokens] = field(default_factory=dict)
    #: The reading began at the top of the log, so it replaces all earlier ones.
    is_first: bool = True
    #: The reading stopped early, to bound its memory. Call `summarize` again.
    has_more: bool = False


@dataclass
class Summary:
    """A value that the log does not give is None, never 0."""

    cwd: str | None = None
    #: For a subagent, the id of its top-level session. Readers add its tokens to that session's.
    parent: str | None = None
    branch: str | None = None
    model: str | None = None
    #: The start of the person's first message.
    title: str | None = None
    started: float | None = None
    updated: float | None = None
    #: Only what this session spent. History that a fork replays is not counted again.
    tokens: Tokens | None = None
    #: The size of the last request, and the model's limit.
    context_tokens: int | None = None
    context_window: int | None = None
    #: Records that could not be read.
    skipped: int = 0
    #: The provider's own JSON notes, with which it can go on where it stopped.
    resume: dict[str, Any] = field(default_factory=dict)
    requests: Requests | None = None


@dataclass
class ToolCall:
    #: "shell", "edit", "mcp" or "other"
    kind: str
    name: str
    #: The command of a shell call. For another call, a short text of its arguments.
    input: str = ""
    #: The files that an edit changes.
    paths: tuple[str, ...] = ()
    #: None while the log has no result for the call.
    output: str | None = None
    passed: bool | None = None


@dataclass
class Turn:
    #: "person" is only what a person typed. "note" is the harness's own, such as a summary.
    #: The others are "agent" and "tool".
    role: str
    text: str = ""
    at: float | None = None
    tool: ToolCall | None = None
    #: For the agent: it ended its turn with this message.
    is_final: bool = False


@dataclass
class Position:
    """How far `turns` has read. It updates this, so that a later call can go on from there."""

    resume: dict[str, Any] = field(default_factory=dict)
    skipped: int = 0
    #: Set by `turns`, before its first turn, if the log was rewritten and it starts again.
    restarted: bool = False


class Provider(Protocol):
    """`builder_<name>/transcript.py`. It only reads, in bounded memory, with the standard library.

    A log that is locked or has vanished raises BuilderError or OSError.
    """

    def logs(self) -> Iterable[Log]:
        """Every log on this machine, subagents' too."""

    def summarize(self, log: Log, earlier: Summary | None) -> Summary:
        """`earlier` is the last summary of this log. A provider can ignore it, and read it all."""

    def turns(self, log: Log, position: Position) -> Iterator[Turn]:
        """The turns after the position, in order. A call and its result are one turn.

        A call that has no result yet comes last, with no output.
        """
