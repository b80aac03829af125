"""Claude Code gives its limits only to the status line, and only for a subscription."""

from __future__ import annotations

import os
import time

from builder_core.harness import limits, payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FIX = (
    'With a subscription, add "statusLine": {"type": "command", "command": "builder statusline"} '
    "to its settings.json. To keep your own line, use `builder statusline -- COMMAND`."
)
_LENGTHS = {"five_hour": limits.FIVE_HOURS, "seven_day": limits.WEEK}


def from_logs(*, quick: bool) -> list[limits.Window]:
    return []


def _last_reply(fields: dict[str, Any]) -> float:
    """An idle session repeats the figures of its last reply, so a refresh does not date them."""
    try:
        return min(os.path.getmtime(payload.text(fields, "transcript_path")), time.time())
    except (OSError, ValueError):
        return time.time()


def from_status_line(fields: dict[str, Any]) -> list[limits.Window]:
    at, found = _last_reply(fields), []
    for key, minutes in _LENGTHS.items():
        given = payload.table(payload.table(fields, "rate_limits"), key)
        found.append(
            limits.window(minutes, given.get("used_percentage"), given.get("resets_at"), at)
        )
    return [window for window in found if window]
