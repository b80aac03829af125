"""The canonical transcript. Each adapter's `transcript.py` turns its harness's log into this."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from builder_core.harness.contract import Provider as Provider
from builder_core.system.records import Record

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from builder_core.harness.events import Tool


class Tokens(NamedTuple):
    """`input` does not include what was read from, or written to, the prompt cache."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Usage(NamedTuple):
    """What one model used: in one request, or in several that `add_usage` has summed."""

    #: Empty if the log names none.
    model: str
    #: 0 if the log gives no time.
    at: float
    tokens: Tokens
    #: The part of `tokens.cache_write` that is kept for an hour, at a higher price.
    cache_write_1h: int = 0
    #: In US dollars, if the log gives it.
    cost: float | None = None
    #: The harness's word for a service with its own prices, such as "fast".
    tier: str = ""


def add_usage(sums: list[Usage], new: Usage) -> list[Usage]:
    """A new list, with one sum for each model and quarter of an hour.

    Each time zone starts its day on a quarter, so a stored sum stays right in all of them.
    """
    new = new._replace(at=new.at // 900 * 900)
    for place in reversed(range(len(sums))):
        old = sums[place]
        if (old.at, old.model, old.tier) == (new.at, new.model, new.tier):
            if (old.cost is None) != (new.cost is None):
                continue
            both = new._replace(
                tokens=Tokens(*map(sum, zip(old.tokens, new.tokens))),
                cache_write_1h=old.cache_write_1h + new.cache_write_1h,
                cost=None if old.cost is None else old.cost + (new.cost or 0),
            )
            return [*sums[:place], both, *sums[place + 1 :]]
    return [*sums, new]


class Todo(NamedTuple):
    text: str
    #: "pending", "in_progress" or "completed"
    state: str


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


class Requests(Record):
    """The model requests of one reading, for a harness whose logs repeat each other's.

    The index counts each id once, for the log that started first, in place of `Summary.tokens`.
    """

    def __init__(
        self,
        tokens: dict[str, Tokens] | None = None,
        is_first: bool = True,
        has_more: bool = False,
        usage: dict[str, Usage] | None = None,
    ) -> None:
        self.tokens = {} if tokens is None else tokens
        #: For the same ids, the model and the time too. It stands in for `Summary.usage`.
        self.usage = {} if usage is None else usage
        #: The reading began at the top of the log, so it replaces all earlier ones.
        self.is_first = is_first
        #: The reading stopped early, to bound its memory. Call `summarize` again.
        self.has_more = has_more


class Summary(Record):
    """A value that the log does not give is None, never 0."""

    def __init__(
        self,
        cwd: str | None = None,
        parent: str | None = None,
        branch: str | None = None,
        model: str | None = None,
        title: str | None = None,
        started: float | None = None,
        updated: float | None = None,
        tokens: Tokens | None = None,
        context_tokens: int | None = None,
        context_window: int | None = None,
        skipped: int = 0,
        resume: dict[str, Any] | None = None,
        requests: Requests | None = None,
        usage: Iterable[Sequence[Any]] = (),
        cut_by: str | None = None,
    ) -> None:
        self.cwd = cwd
        #: For a subagent, the id of its top-level session. Readers add its tokens to that one's.
        self.parent = parent
        self.branch = branch
        self.model = model
        #: The name that the person gave the session, or else the start of their first message.
        self.title = title
        self.started = started
        self.updated = updated
        #: Only what this session spent. History that a fork replays is not counted again.
        self.tokens = tokens
        #: The size of the last request, and the model's limit.
        self.context_tokens = context_tokens
        self.context_window = context_window
        #: Records that could not be read.
        self.skipped = skipped
        #: The provider's own JSON notes, with which it can go on where it stopped.
        self.resume = {} if resume is None else resume
        self.requests = requests
        #: `tokens` by model and time. The rows can come as the lists that JSON makes of them.
        self.usage = [Usage(row[0], row[1], Tokens(*row[2]), *row[3:]) for row in usage]
        #: As in `Turn`, while that error is the last thing that happened in the session.
        self.cut_by = cut_by


class ToolCall(Record):
    def __init__(
        self,
        kind: str,
        name: str,
        input: str = "",
        paths: tuple[str, ...] = (),
        output: str | None = None,
        passed: bool | None = None,
        cwd: str | None = None,
        was_cut: bool = False,
        ended: float | None = None,
    ) -> None:
        #: "shell", "edit", "mcp" or "other"
        self.kind = kind
        self.name = name
        #: The command of a shell call. For another call, a short text of its arguments.
        self.input = input
        #: The files that an edit changes.
        self.paths = paths
        #: None while the log has no result for the call.
        self.output = output
        #: For a shell call, whether its exit status was 0.
        self.passed = passed
        #: The folder in which a shell call started.
        self.cwd = cwd
        #: It was interrupted, timed out or declined.
        self.was_cut = was_cut
        #: When a shell call ended that outlived its first wait. The turn's `at` is its start.
        self.ended = ended

    def end_as(self, tool: Tool) -> None:
        self.output, self.passed = tool.output, tool.passed
        self.was_cut, self.ended = tool.was_cut, tool.ended


class Turn(Record):
    def __init__(
        self,
        role: str,
        text: str = "",
        at: float | None = None,
        tool: ToolCall | None = None,
        is_final: bool = False,
        branch: str | None = None,
        plan: str | None = None,
        todos: tuple[Todo, ...] | None = None,
        cut_by: str | None = None,
    ) -> None:
        #: "person" is only what a person typed. "note" is the harness's own, such as a summary.
        #: The others are "agent" and "tool".
        self.role = role
        self.text = text
        self.at = at
        self.tool = tool
        #: For the agent: it ended its turn with this message, which can be empty.
        self.is_final = is_final
        #: For a tool call: the git branch at its start, if the log gives one for each call.
        self.branch = branch
        #: The whole text of a plan that the person approved in this turn.
        self.plan = plan
        #: The whole to-do list after this turn, if the turn changed it.
        self.todos = todos
        #: For a note of what stopped the agent: "credit", "rate_limit", "error" or "person".
        self.cut_by = cut_by


class Position(Record):
    """How far `turns` has read. It updates this, so that a later call can go on from there."""

    def __init__(
        self, resume: dict[str, Any] | None = None, skipped: int = 0, restarted: bool = False
    ) -> None:
        self.resume = {} if resume is None else resume
        self.skipped = skipped
        #: Set by `turns`, before its first turn, if the log was rewritten and it starts again.
        self.restarted = restarted
