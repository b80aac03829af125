"""The week as a few lines of plain text."""

from __future__ import annotations

import time

from builder_core.habits.budget.forecast import Forecast
from builder_core.habits.budget.hours import DAY

_WIDTH, _POINTS_PER_MARK = 25, 4
_LEGEND = "# used   + estimated   | the limit"


def _bar(used: float, estimated: float) -> str:
    solid, whole = (min(round(p / _POINTS_PER_MARK), _WIDTH) for p in (used, estimated))
    return ("#" * solid).ljust(whole, "+").ljust(_WIDTH, ".") + "|"


def draw(forecast: Forecast) -> list[str]:
    """One bar for the measurement, then one for each day that ends at the hour of the reset."""
    at, used = forecast.line[0]
    ends = (forecast.resets - days * DAY for days in range(6, -1, -1))
    rows = [(at, used)]
    rows += [(end, max(p for t, p in forecast.line if t <= end)) for end in ends if end > at]
    return [
        *(
            f"{time.strftime('%a %H:%M', time.localtime(moment))} {_bar(used, p)} {p:3.0f}%"
            for moment, p in rows
        ),
        _LEGEND,
    ]
