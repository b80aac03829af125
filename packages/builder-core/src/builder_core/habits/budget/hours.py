"""When the person works: one weight for each hour of the week, in local time."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

HOUR, DAY = 3600, 86400
HISTORY_DAYS = 28
#: Agents also run while the person is away, so no hour has a weight of nothing.
_LEAST_WEIGHT = 0.05
_LEAST_HOURS, _LEAST_DAYS = 20, 7
#: A longer session stood idle or was resumed, so only its two ends show work.
_LONGEST_SITTING = 10 * HOUR
_DEFAULT = "Monday to Friday, 09:00 to 18:00"


class Hours(NamedTuple):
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
