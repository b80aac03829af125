"""Usage limits in one shape. Each adapter's optional `limits.py` gives its harness's in this.

Session start and the status line import this file, so it imports nothing slow.
"""

from __future__ import annotations

#: A window is known by its length in minutes, never by its place in a harness's record.
FIVE_HOURS, WEEK = 300, 10080
NAMES = {FIVE_HOURS: "five-hour window", WEEK: "week"}
_LAST_TIME = 10**11

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.harness.contract import Limits as Limits


class Window:
    """How much of one limit was used at one time. Make one with `window`."""

    def __init__(self, minutes: int, used: float, resets: float | None, at: float | None) -> None:
        self.minutes = minutes
        #: In percent.
        self.used = used
        self.resets = resets
        #: When it was measured.
        self.at = at

    def has_reset(self, now: float) -> bool:
        """With no reset time, one whole length after the measurement is proof of a reset."""
        if self.resets is not None:
            return self.resets <= now
        return self.at is not None and self.at + self.minutes * 60 <= now

    def used_at(self, now: float) -> float:
        return 0 if self.has_reset(now) else self.used


def _number(value: object, most: float) -> float | None:
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return None
    return value if 0 <= value <= most else None


def window(minutes: object, used: object, resets: object, at: object) -> Window | None:
    """From another program's values. None for another length, or for a use that is no percent."""
    length, percent = _number(minutes, WEEK), _number(used, 1000)  # use can go over the limit
    if length is None or length not in NAMES or percent is None:
        return None
    times = (_number(value, _LAST_TIME) or None for value in (resets, at))
    return Window(int(length), percent, *times)
