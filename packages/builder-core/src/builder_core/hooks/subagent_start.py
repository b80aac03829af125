"""Give a subagent the safety rules. It has no person to ask, so it gets no setup step."""

from __future__ import annotations

from builder_core.harness.events import Event, Verdict
from builder_core.soul import command, text
from builder_core.switch import state as switch


def _rules(event: Event) -> str:
    return "" if switch.is_off("soul", event.cwd or ".") else text.subagent_rules()


def answer(event: Event) -> Verdict:
    parts = {"how to call builder": command.instruction(event.harness, event.cwd)}
    return Verdict(context=text.compose(_rules(event), parts))


def on_failure(event: Event, cause: str) -> Verdict:
    return Verdict(context=_rules(event))
