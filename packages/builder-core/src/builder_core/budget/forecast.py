"""Where the week ends, by the hours in which the person works. The week closes at the reset."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from builder_core.harness.limits import Window

HOUR, DAY = 3600, 86400
HISTORY_DAYS = 28
#: Agents also run while the person is away, so no hour has a weight of nothing.
_LEAST_WEIGHT = 0.05
_LEAST_HOURS, _LEAST_DAYS = 20, 7
#: A longer session stood idle or was resumed, so only its two ends show work.
_LONGEST_SITTING = 10 * HOUR
_DEFAULT = "Monday to Friday, 09:00 to 18:00"
#: Before this, one busy hour would decide the whole estimate.
_LEAST_HOURS_GONE = 6
#: The pace is never taken over less work than this, in full working hours.
_LEAST_WORK = 4


class Hours(NamedTuple):
    """When the person works, in local time."""

    #: By weekday, from Monday, and then by hour.
    weights: list[list[float]]
    is_learnt: bool
    basis: str

    def steps(self, start: float, end: float) -> Iterator[tuple[float, float]]:
        """The end of each clock hour between two times, and the work that it holds."""
        while start < end:
            local = time.localtime(start)
            stop = min(int(start) + HOUR - local.tm_min * 60 - local.tm_sec, end)
            yield stop, self.weights[local.tm_wday][local.tm_hour] * (stop - start) / HOUR
            start = stop

    def between(self, start: float, end: float) -> float:
        return sum(work for _, work in self.steps(start, end))


def default(cause: str) -> Hours:
    weights = [
        [1 if day < 5 and 9 <= hour < 18 else _LEAST_WEIGHT for hour in range(24)]
        for day in range(7)
    ]
    return Hours(weights, False, f"the default, {_DEFAULT}, because {cause}")


def learn(spans: Iterable[tuple[float, float]], now: float) -> Hours:
    """From the start and end of each session. Sessions side by side count once."""
    active: dict[tuple[int, int, int], time.struct_time] = {}
    for start, end in spans:
        inside = range(int(start), int(end), HOUR) if end - start <= _LONGEST_SITTING else [start]
        for moment in (*inside, end):
            if now - HISTORY_DAYS * DAY < moment <= now:
                local = time.localtime(moment)
                active[local.tm_year, local.tm_yday, local.tm_hour] = local
    first = min(map(time.mktime, active.values()), default=now)
    days = round((now - first) / DAY)
    if len(active) < _LEAST_HOURS or days < _LEAST_DAYS:
        return default(f"the history is under {_LEAST_HOURS} hours or {_LEAST_DAYS} days")
    # Four weeks are too few for 168 separate counts, so weekdays and hours are counted apart.
    by_day = Counter(local.tm_wday for local in active.values())
    by_hour = Counter(local.tm_hour for local in active.values())
    seen = Counter(time.localtime(now - back * DAY).tm_wday for back in range(days + 1))
    per_day = [by_day[day] / seen[day] for day in range(7)]
    most = max(per_day) * max(by_hour.values())
    weights = [
        [max(share * by_hour[hour] / most, _LEAST_WEIGHT) for hour in range(24)]
        for share in per_day
    ]
    return Hours(weights, True, f"learnt from {len(active)} active hours in {days} days")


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
