"""What a hook script's output means. Each harness's JSON answer is understood."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.text import payload

NO_REASON = "It gave no reason."
_REASONS = (
    *("permissionDecisionReason", "reason", "stopReason", "followup_message"),
    *("agent_message", "agentMessage", "user_message", "userMessage"),
)
_DECISIONS = ("permissionDecision", "permission", "decision")
_CONTEXTS = ("additionalContext", "additional_context")
_REWRITES = ("updatedInput", "updated_input", "modifiedArgs")
_OTHERS = ("hookEventName", "systemMessage", "continue", "suppressOutput", "followup_message")


class Answer(NamedTuple):
    #: Why it blocks, or why it wants the person's yes.
    block: str = ""
    ask: str = ""
    context: str = ""
    notice: str = ""
    #: It gave the call other arguments.
    rewrites: bool = False


def read(out: str, event: str) -> Answer | None:
    """None for plain text, and for JSON that is no answer. An allow counts as no opinion."""
    try:
        top = payload.of_harness(out.encode("utf-8", "replace"))
    except ValueError:
        return None
    fields = {**top, **payload.table(top, "hookSpecificOutput")}
    if fields and not fields.keys() & {*_DECISIONS, *_CONTEXTS, *_REWRITES, *_OTHERS}:
        return None

    def texts(keys: tuple[str, ...]) -> list[str]:
        return [text for key in keys if (text := payload.text(fields, key).strip())]

    decisions = {text.lower() for text in texts(_DECISIONS)}
    reason = (*texts(_REASONS), NO_REASON)[0]
    # At a stop, `"continue": false` agrees with the stop.
    objects = texts(("followup_message",)) if event == "stop" else fields.get("continue") is False
    return Answer(
        block=reason if objects or decisions & {"deny", "block"} else "",
        ask=reason if "ask" in decisions and event == "pre-tool" else "",
        context=(*texts(_CONTEXTS), "")[0],
        notice=payload.text(fields, "systemMessage"),
        rewrites=any(fields.get(key) for key in _REWRITES),
    )
