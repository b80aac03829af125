"""Times as text."""

from __future__ import annotations

import time
from datetime import datetime


def to_rfc3339(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def from_rfc3339(text: str) -> float | None:
    """None for text that is no time, and for the year 1, which some programs use for "unknown"."""
    # Python 3.9 reads neither Z nor every length of fraction.
    zone = text[19:].lstrip(".0123456789").upper().replace("Z", "+00:00")
    try:
        moment = datetime.fromisoformat(text[:19] + zone)
    except ValueError:
        return None
    return moment.timestamp() if moment.year >= 1970 else None
