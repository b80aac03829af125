"""Where the week ends. It is a fixed window of 168 hours that closes at the reset."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.basics.limits import Window
from builder_core.habits.budget.hours import HOUR, Hours

#: Before this, one busy hour would decide the whole estimate.
_LEAST_HOURS_GONE = 6
#: The pace is never taken over less work than this, in full working hours.
_LEAST_WORK = 4


class Forecast(NamedTuple):
    """Each percent is an estimate."""

    start: float
    resets: float
    #: The percent at the reset, if each hour of the clock uses as much as those so far.
    ceiling: float
    #: The percent at the reset, if each working hour uses as much as those so far.
    weighted: float
    #: When the weighted line reaches 100%, if that is before the reset.
    runs_out: float | None
    #: The weighted line from the measurement on, as times and percents.
    line: list[tuple[float, float]]


def make(week: Window, hours: Hours, now: float) -> Forecast | str:
    """A forecast, or why there is none. The pace counts up to the measurement, not up to now."""
    if week.has_reset(now):
        return "the week has reset since the last figure"
    if week.resets is None:
        return "the time of the reset is unknown"
    at, start = min(week.at or now, now), week.resets - week.minutes * 60
    if at < start - HOUR:
        return "the reset is more than a week after the figure"
    if at - start < _LEAST_HOURS_GONE * HOUR:
        return f"the figure is from the first {_LEAST_HOURS_GONE} hours of the week"
    pace = week.used / max(hours.between(start, at), _LEAST_WORK)
    line = [(at, week.used)]
    for moment, work in hours.steps(at, week.resets):
        line.append((moment, line[-1][1] + pace * work))
    runs_out = next((moment for moment, used in line[:-1] if used >= 100), None)
    ceiling = week.used * (week.resets - start) / (at - start)
    return Forecast(start, week.resets, ceiling, line[-1][1], runs_out, line)
