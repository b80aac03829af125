"""After a hold, the person can agree in words that approve nothing. Say what to type."""

from __future__ import annotations

from builder_core.harness.events import Event, Verdict
from builder_core.system import cache

_AGREES = ("yes", "y", "yep", "yeah", "ok", "okay", "sure", "approve", "approved", "allow")
#: A longer message that has one of those words is about something else.
_MAX_WORDS = 5


def expect(event: Event, code: str) -> None:
    cache.put("awaited-yes", event.session_key(), code)


def _agrees(event: Event, code: str) -> bool:
    said = (event.prompt or event.tool.output)[-4000:].lower()
    words = "".join(c if c.isalnum() else " " for c in said).split()
    is_direct = event.is_answer or event.tool.asks or len(words) <= _MAX_WORDS
    return code in words or bool(is_direct and any(word in _AGREES for word in words))


def answer(event: Event) -> Verdict:
    """For a message or a question tool's result. Only the first message after a hold counts."""
    if event.subagent or not (event.prompt or event.tool.asks):
        return Verdict()
    code = cache.read("awaited-yes", event.session_key())
    if code and event.prompt:
        cache.take("awaited-yes", event.session_key())
    if not code or not _agrees(event, code):
        return Verdict()
    from builder_core.ledger import holds, store

    with store.reading() as db:
        if not holds.pending(db, code):
            return Verdict()
    how = f"type this as the whole message: yes {code}"
    return Verdict(
        notice=f"builder: that did not approve the held call. To approve it, {how}",
        context=f"builder: that did not approve the held call. If the person wants it, they {how}",
    )
