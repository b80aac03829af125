"""Go, wait or shrink, for one account."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.basics import limits
from builder_core.habits.budget.forecast import Forecast

GO, WAIT, SHRINK = "go", "wait", "shrink"
_FULL, _HIGH = 95, 80


class Advice(NamedTuple):
    word: str
    reason: str
    #: For "wait": the reset that ends it, where that is known.
    until: float | None = None


def give(
    windows: dict[int, limits.Window], forecast: Forecast | None, cost: float, now: float
) -> Advice:
    """`cost` is the points of the week that a planned run needs, on top of the usual work."""
    used = {minutes: window.used_at(now) for minutes, window in windows.items()}

    def state(minutes: int) -> str:
        return f"The {limits.NAMES[minutes]} is {used[minutes]:g}% used."

    for minutes in sorted(used, reverse=True):
        if used[minutes] >= _FULL:
            return Advice(WAIT, state(minutes), windows[minutes].resets)
    with_run = " with the run" if cost else ""
    end = forecast.weighted + cost if forecast else None
    if end is not None and round(end) > 100:
        return Advice(SHRINK, f"The week needs about {end:.0f}% of its limit{with_run}.")
    if used.get(limits.FIVE_HOURS, 0) >= _HIGH:
        return Advice(SHRINK, state(limits.FIVE_HOURS))
    if end is not None:
        return Advice(GO, f"The week ends at about {end:.0f}%{with_run}.")
    if limits.WEEK not in used:
        return Advice(GO, f"{state(limits.FIVE_HOURS)} The week is unknown.")
    run = f" The run adds {cost:g} points." if cost else ""
    word = SHRINK if used[limits.WEEK] + cost >= _HIGH else GO
    return Advice(word, f"{state(limits.WEEK)}{run} There is no forecast.")
