"""Stands in for an adapter when builder cannot tell the harness. It answers in plain text."""

from __future__ import annotations

from builder_core.harness.events import Event, Verdict

NAME = "unknown"


def parse(kind: str, fields: dict[str, object]) -> Event:
    return Event(kind)


def render(event: Event, verdict: Verdict) -> str:
    return verdict.context
