"""Holds that the person does not see: tell them once, and drop those that they have answered."""

from __future__ import annotations

import os

from builder_core.harness.events import Event
from builder_core.system import cache, repository
from builder_core.text.quoting import one_line

#: A job that starts again and again stops at the same send each time.
_SAME_SEND_SECONDS = 3600


def tell(event: Event, code: str, lines: list[str]) -> None:
    """Call it for each hold. It notifies only where nobody is there, and once."""
    if event.attended:
        cache.put("held-in-view", event.session_key(), "")
        return
    import contextlib
    import hashlib

    from builder_core.system import notify

    root = repository.project_root(event.cwd)
    send = hashlib.sha256(ascii((root, lines)).encode()).hexdigest()[:16]
    is_new = cache.is_first("told-holds", f"{event.session_key()}-{code}", cache.DAY)
    if is_new and cache.is_first("told-sends", send, _SAME_SEND_SECONDS):
        project, what = one_line(os.path.basename(root), 40), one_line("; ".join(lines), 160)
        with contextlib.suppress(OSError):  # the hold stands, and `builder approve` lists it
            notify.send_later(f"[{project}] Hold {code} waits. Run `builder approve`. {what}")


def answered() -> None:
    """The person has looked, so the next hold is news again."""
    for key in cache.keys("told-sends"):
        cache.take("told-sends", key)


def leave_prompt(event: Event) -> None:
    """No harness reports a no at its prompt. But after a turn, that prompt is gone."""
    if event.subagent or not cache.take("held-in-view", event.session_key()):
        return
    from builder_core.ledger import holds, store

    with store.writing() as db:
        own = [
            h for h in holds.waiting(db) if (h.harness, h.session) == (event.harness, event.session)
        ]
        holds.close(db, [hold for hold in own if hold.about.get("at_prompt")])
