"""A mark for each send that can be running, so that post-tool opens the ledger only for those."""

from __future__ import annotations

from builder_core.harness.events import Event
from builder_core.system import cache


def mark(event: Event) -> None:
    cache.put("in-flight", event.call_key(), "")


def finish(event: Event) -> None:
    if cache.take("in-flight", event.call_key()):
        from builder_core.ledger import sends

        state = "failed" if event.tool.passed is False else "run"
        sends.finish(event.call_key(), state, if_held="yes at the prompt")
