"""`builder hook EVENT --harness NAME`: read the payload, ask one handler, print its answer.

This file is the boundary that turns a failure into an answer. It runs on each tool call, so it
imports a handler only when the event needs it.
"""

from __future__ import annotations

import os
import sys

from builder_core import ledger
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.events import KINDS, Event, Verdict
from builder_core.hooks import pre_compact
from builder_core.presence import sessions as presence
from builder_core.switch import state as switch
from builder_core.system import cache, deadline, hooklog
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HANDLERS = tuple(kind for kind in KINDS if kind != "session-end")
#: Two copies of a hook run together. A later event with the same key is a new event.
_REPEAT_SECONDS = 10
#: The exit code for which the launcher blocks nothing.
_FILES_GONE = 3


def _handler(kind: str) -> Any:
    return __import__("builder_core.hooks." + kind.replace("-", "_"), fromlist=["answer"])


def _collect_outbox(event: Event) -> None:
    """A hook runs outside the sandbox, so it can move waiting records to the ledger."""
    from builder_core.ledger import outbox

    for folder in outbox.with_files(event.cwd, event.tool.output):
        from builder_core.ledger import records

        try:
            records.collect(folder)
        except (BuilderError, OSError) as error:  # the records stay for the next hook
            hooklog.add_failure(event.harness, event.kind, hooklog.cause(error))


def _note_presence(event: Event, verdict: Verdict) -> None:
    """A fault here must not change the answer."""
    try:
        presence.note(event, verdict)
        if event.kind in ("prompt", "stop", "session-end"):
            from builder_core.guards import away

            away.leave_prompt(event)
    except Exception as error:
        hooklog.add_failure(event.harness, event.kind, hooklog.cause(error))


def _start_text(event: Event) -> str:
    kind = "subagent-start" if event.subagent else "session-start"
    start = Event(kind, session=event.session, cwd=event.cwd, source="compact")
    start.harness = event.harness
    verdict: Verdict = _handler(kind).answer(start)
    return verdict.context


def _is_first_copy(event: Event) -> bool:
    """A harness can give each turn one id. But a message and a stop end each other's repeats."""
    session = event.session_key()
    if not cache.is_first(
        "answered", f"{session}-{event.kind}-{event.repeat_key()}", _REPEAT_SECONDS
    ):
        return False
    if earlier := {"prompt": "stop", "stop": "prompt"}.get(event.kind):
        for key in cache.keys("answered"):
            if key.startswith(f"{session}-{earlier}-"):
                cache.take("answered", key)
    return True


def _decide(event: Event) -> Verdict | None:
    """None if another copy of this hook has the answer."""
    if event.kind not in ("pre-tool", "session-end"):  # a harness gives session-end one second
        _collect_outbox(event)
    if event.kind not in _HANDLERS:
        return Verdict()
    # The guard must judge each call, so it has its own way to answer a repeat.
    can_repeat = event.repeats and event.session and event.kind not in ("pre-tool", "post-tool")
    if can_repeat and not _is_first_copy(event):
        return None
    verdict: Verdict = _handler(event.kind).answer(event)
    if pre_compact.is_owed(event) and not (event.kind == "session-start" and verdict.context):
        verdict.context = f"{_start_text(event)}\n\n{verdict.context}".strip()
    return verdict


def _after_failure(event: Event, error: Exception, raw: bytes) -> Verdict:
    hooklog.add_failure(event.harness, event.kind, hooklog.cause(error))
    # An empty payload has no call to hold. Any other can stand for a send.
    if event.kind not in _HANDLERS or (event.kind == "pre-tool" and not raw.strip()):
        return Verdict()
    if event.kind == "pre-tool" and switch.is_off("guard", event.cwd or os.getcwd()):
        return Verdict()
    verdict: Verdict = _handler(event.kind).on_failure(event, hooklog.cause(error))
    return verdict


def _answer(kind: str, flag: str, raw: bytes) -> str:
    fields: dict[str, Any] = {}
    unreadable = ""
    try:
        fields = payload.of_harness(raw)
    except ValueError as error:
        unreadable = f"The harness sent a payload that builder cannot read: {error}."
    adapter: Any = registry.sender(registry.detect(flag), fields)
    if adapter is None:
        from builder_core.hooks import unknown

        adapter = unknown
    hooklog.mark_fired(adapter.NAME)
    event = Event(kind)
    verdict: Verdict | None
    try:
        event = adapter.parse(kind, fields)
        event.harness, event.cwd = adapter.NAME, event.cwd or os.getcwd()
        if switch.off_scope(event.cwd):
            verdict = None
        elif unreadable:
            raise BuilderError(unreadable, "Update the harness.")
        else:
            verdict = _decide(event)
    except ModuleNotFoundError:  # no handler can answer, so the launcher does
        raise
    except Exception as error:
        event.harness = adapter.NAME
        verdict = _after_failure(event, error, raw)
    if verdict:
        _note_presence(event, verdict)
    output: str = adapter.render(event, verdict or Verdict())
    return output


def run(kind: str, flag: str) -> int:
    """Exit 0 with an answer. With any other code, the launcher answers."""
    ledger.lock_wait_seconds = 0.3 if kind == "session-start" else 2
    registry.warns = False
    os.environ["GIT_NO_LAZY_FETCH"] = "1"  # in a partial clone, git's reads would reach the remote
    if kind == "pre-tool":
        deadline.start()
    raw = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
    try:
        output = _answer(kind, flag, raw)
    except Exception as error:
        hooklog.add_failure(flag or "unknown", kind, hooklog.cause(error))
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        return _FILES_GONE if missing and missing.startswith("builder_") else 1
    finally:
        deadline.stop()
    if output:
        sys.stdout.buffer.write(output.encode("utf-8", "replace") + b"\n")
    return 0
