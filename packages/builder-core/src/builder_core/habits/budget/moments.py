"""Read and write times as a person does."""

from __future__ import annotations

import re
import time
from datetime import datetime, timedelta

from builder_core.basics import times

_SECONDS = {"d": 86400, "h": 3600, "m": 60}
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_PART = r"(\d{1,6}(?:\.\d+)?) ?([dhm]) ?"
_CLOCK = rf"(?:({'|'.join(_DAYS)})[a-z]* )?([01]?\d|2[0-3]):([0-5]\d)"


def read(text: str, now: float) -> float | None:
    """A span from now (2d4h), the next such local time (Fri 14:00, 14:00), or a full date."""
    lower = text.strip().lower()
    if re.fullmatch(f"(?:{_PART})+", lower):
        return now + sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_PART, lower))
    clock = re.fullmatch(_CLOCK, lower)
    if clock is None:
        return times.from_rfc3339(text.strip())
    today = datetime.fromtimestamp(int(now)).replace(
        hour=int(clock[2]), minute=int(clock[3]), second=0
    )
    coming = (today + timedelta(days) for days in range(8))
    matches = (day for day in coming if clock[1] in (None, _DAYS[day.weekday()]))
    return next(day.timestamp() for day in matches if day.timestamp() > now)


def span(seconds: float) -> str:
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.0f} h" if seconds < 48 * 3600 else f"{seconds / 86400:.1f} days"


def ahead(moment: float, now: float) -> str:
    return f"{time.strftime('%a %H:%M', time.localtime(moment))} (in {span(max(moment - now, 0))})"
