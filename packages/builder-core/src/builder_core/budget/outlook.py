"""The advice for each account: go, wait or shrink, with the figures and the forecast behind it."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.budget import forecast
from builder_core.budget.figure import Figure
from builder_core.budget.forecast import Forecast, Hours
from builder_core.harness import limits

GO, WAIT, SHRINK = "go", "wait", "shrink"
_FULL, _HIGH = 95, 80


class Advice(NamedTuple):
    word: str
    reason: str
    #: For "wait": the reset that ends it, where that is known.
    until: float | None = None


class Outlook(NamedTuple):
    harness: str | None
    account: str
    #: By the window's length.
    figures: dict[int, Figure]
    forecast: Forecast | None
    #: Why there is no forecast.
    cause: str | None
    advice: Advice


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


def _of_account(figures: dict[int, Figure], hours: Hours, cost: float, now: float) -> Outlook:
    windows = {minutes: figure.window for minutes, figure in figures.items()}
    week = windows.get(limits.WEEK)
    made = forecast.make(week, hours, now) if week else "no source has a figure for the week"
    found, cause = (None, made) if isinstance(made, str) else (made, None)
    said = give(windows, found, cost, now)
    if said.word != WAIT and any(figure.is_old(now) for figure in figures.values()):
        said = said._replace(reason=f"{said.reason} A figure is old, so the use can be higher.")
    first = next(iter(figures.values()))
    return Outlook(first.harness, first.account, figures, found, cause, said)


def of_accounts(figures: list[Figure], hours: Hours, cost: float, now: float) -> list[Outlook]:
    accounts: dict[tuple[str, str], dict[int, Figure]] = {}
    for each in figures:
        accounts.setdefault((each.harness or "", each.account), {})[each.window.minutes] = each
    return [_of_account(accounts[key], hours, cost, now) for key in sorted(accounts)]
