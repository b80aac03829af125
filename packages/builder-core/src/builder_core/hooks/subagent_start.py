"""Give a subagent the safety rules. It has no person to ask, so it gets no setup step."""

from __future__ import annotations

from builder_core.harness.events import Event, Verdict
from builder_core.soul import command, text


def answer(event: Event) -> Verdict:
    parts = {"how to call builder": command.instruction(event.harness)}
    return Verdict(context=text.compose(text.subagent_rules(), parts))


def on_failure(event: Event, cause: str) -> Verdict:
    return Verdict(context=text.subagent_rules())
