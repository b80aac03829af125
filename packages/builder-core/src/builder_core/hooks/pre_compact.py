"""Give the start text again on a harness that runs no start hook after compaction.

Such a harness only says that a compaction begins, and takes no text then. So the next hook that
can reach the agent has the text.
"""

from __future__ import annotations

from builder_core.harness.events import Event, Verdict
from builder_core.system import cache

_GROUP = "compacted"


def answer(event: Event) -> Verdict:
    cache.put(_GROUP, event.agent_key(), "")
    return Verdict()


def on_failure(event: Event, cause: str) -> Verdict:
    return Verdict()


def is_owed(event: Event) -> bool:
    """True once after each compaction, for the first hook whose text reaches that agent."""
    # A harness can drop the answer to a failed call.
    informs = event.kind in ("session-start", "prompt") or (
        event.kind == "post-tool" and event.tool.passed is not False
    )
    return informs and cache.take(_GROUP, event.agent_key()) is not None
