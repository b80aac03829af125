"""A mark for each send that can be running, so that post-tool opens the ledger only for those."""

from __future__ import annotations

from builder_core.basics import marks
from builder_core.basics.events import Event


def mark(event: Event) -> None:
    marks.put("in-flight", event.call_key(), "")


def finish(event: Event) -> None:
    if marks.take("in-flight", event.call_key()):
        from builder_core.ledger import sends

        state = "failed" if event.tool.passed is False else "run"
        sends.finish(event.call_key(), state, if_held="yes at the prompt")
