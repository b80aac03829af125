"""How each hook event moves an agent session between its states."""

from __future__ import annotations

import time

from builder_core.harness import registry
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from builder_core.harness.events import Event, Verdict

WORKING, WAITS, IDLE, ENDED = "working", "waits", "idle", "ended"
ANSWER = "an answer to a question"
#: The words for each value of a turn's `cut_by`.
CUTS = {"credit": "a credit limit", "rate_limit": "a rate limit", "error": "an error"}


def _new_wait(event: Event, verdict: Verdict) -> dict[str, Any]:
    """A wait that `blocks` is a dialog. With any other, the agent goes on until its turn ends."""
    if event.kind != "pre-tool" or verdict.deny or not (verdict.hold or event.tool.asks):
        return {}
    blocks = registry.adapter(event.harness).ASKS if verdict.hold else event.tool.asks == "dialog"
    return {
        "for": "a yes for a held call" if verdict.hold else ANSWER,
        "blocks": blocks,
        "agent": event.subagent,
        "action": event.action_key(),
    }


def _ends_wait(wait: dict[str, Any], event: Event) -> bool:
    if event.kind == "session-end" or (event.kind == "session-start" and event.source != "compact"):
        return True
    if event.kind == "prompt" and event.prompt and not event.subagent:
        return True
    if wait.get("blocks"):  # the agent that the dialog stopped has moved on
        return wait.get("agent") == event.subagent
    # The same call passes now, so the person has approved it in a terminal.
    return event.kind == "pre-tool" and wait.get("action") == event.action_key()


def advance(fields: dict[str, Any], event: Event, verdict: Verdict) -> None:
    wait = payload.table(fields, "wait")
    fields["wait"] = _new_wait(event, verdict) or ({} if wait and _ends_wait(wait, event) else wait)
    fields.setdefault("state", IDLE)
    if event.subagent:  # it can outlast the turn, and no event says when it ends
        return
    if event.kind == "session-end":
        fields["state"] = ENDED
    elif event.kind == "prompt":
        fields.update(state=WORKING, mid_turn=True, began=time.time())
    elif event.kind == "pre-tool":  # post-tool proves no work: it can come after the stop
        fields["state"] = WORKING
    elif event.kind == "stop" and not verdict.block:
        fields.update(state=IDLE, mid_turn=event.was_cut)
    elif event.kind == "session-start" and (event.source == "resume" or fields["state"] == ENDED):
        # Any other start can come after the first prompt, or in the middle of a turn.
        fields["state"] = IDLE
