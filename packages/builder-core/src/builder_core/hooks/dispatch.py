"""`builder hook EVENT --harness NAME`: read the payload, ask one handler, print its answer.

This file is the boundary that turns a failure into an answer. It runs on each tool call, so it
imports a handler only when the event needs it.
"""

from __future__ import annotations

import os
import sys

from builder_core import ledger
from builder_core.basics import hooklog, payload, registry
from builder_core.basics.errors import BuilderError
from builder_core.basics.events import Event, Verdict
from builder_core.basics.quoting import one_line
from builder_core.habits import switch
from builder_core.hooks import unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HANDLERS = {"session-start": "session_start", "subagent-start": "subagent_start"}


def _handler(kind: str) -> Any:
    return __import__(f"builder_core.hooks.{_HANDLERS[kind]}", fromlist=["answer"])


def _sender(flag: str, fields: dict[str, Any]) -> Any:
    """The harness that sent the payload. It can differ from the one whose hooks file ran."""
    named = registry.detect(flag)
    if named is None or named.SHARED_HOOKS:
        named = next((a for a in registry.adapters() if a.signs(fields)), named)
    return named or unknown


def _cause(error: Exception) -> str:
    if isinstance(error, BuilderError):
        return one_line(str(error), 500)
    return one_line(f"{type(error).__name__}: {error}") + "."


def _collect_outbox(event: Event, harness: str) -> None:
    """A hook runs outside the sandbox, so it can move waiting records to the ledger."""
    from builder_core.ledger import outbox

    if outbox.has_files(event.cwd):
        from builder_core.ledger import records

        try:
            records.collect(event.cwd)
        except (BuilderError, OSError) as error:  # the records stay for the next hook
            hooklog.add_failure(harness, event.kind, _cause(error))


def _decide(event: Event, harness: str) -> Verdict:
    if switch.off_scope(event.cwd):
        return Verdict()
    if event.kind != "pre-tool":
        _collect_outbox(event, harness)
    if event.kind not in _HANDLERS:
        return Verdict()
    if event.repeat_key:
        from builder_core.hooks import repeats

        if repeats.is_repeat(f"{event.repeat_key} {event.kind}"):
            return Verdict()
    verdict: Verdict = _handler(event.kind).answer(event, harness)
    return verdict


def _answer(kind: str, flag: str, raw: bytes) -> str:
    fields: dict[str, Any] = {}
    unreadable = ""
    try:
        fields = payload.decode(raw)
    except ValueError as error:
        unreadable = f"The harness sent a payload that builder cannot read: {error}."
    adapter = _sender(flag, fields)
    hooklog.mark_fired(adapter.NAME)
    event = Event(kind)
    try:
        event = adapter.parse(kind, fields)
        event.cwd = event.cwd or os.getcwd()
        if unreadable and not switch.off_scope(event.cwd):
            raise BuilderError(unreadable, "Update the harness.")
        verdict = _decide(event, adapter.NAME)
    except Exception as error:
        hooklog.add_failure(adapter.NAME, kind, _cause(error))
        verdict = (
            _handler(kind).on_failure(event, _cause(error)) if kind in _HANDLERS else Verdict()
        )
    output: str = adapter.render(event, verdict)
    return output


def run(kind: str, flag: str) -> int:
    """Exit 0 with an answer. Exit 1 makes the launcher answer. Exit 2 would block the agent."""
    ledger.lock_wait_seconds = 0.3 if kind == "session-start" else 2
    raw = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
    try:
        output = _answer(kind, flag, raw)
    except Exception as error:
        hooklog.add_failure(flag or unknown.NAME, kind, _cause(error))
        return 1
    if output:
        sys.stdout.buffer.write(output.encode("utf-8", "replace") + b"\n")
    return 0
