"""The figures, the forecast and the advice for each account."""

from __future__ import annotations

from typing import NamedTuple

from builder_core.basics import limits
from builder_core.habits.budget import advice, forecast
from builder_core.habits.budget.figure import Figure
from builder_core.habits.budget.hours import Hours


class Outlook(NamedTuple):
    harness: str | None
    account: str
    #: By the window's length.
    figures: dict[int, Figure]
    forecast: forecast.Forecast | None
    #: Why there is no forecast.
    cause: str | None
    advice: advice.Advice


def _of_account(figures: dict[int, Figure], hours: Hours, cost: float, now: float) -> Outlook:
    windows = {minutes: figure.window for minutes, figure in figures.items()}
    week = windows.get(limits.WEEK)
    made = forecast.make(week, hours, now) if week else "no source has a figure for the week"
    found, cause = (None, made) if isinstance(made, str) else (made, None)
    said = advice.give(windows, found, cost, now)
    if said.word != advice.WAIT and any(figure.is_old(now) for figure in figures.values()):
        said = said._replace(reason=f"{said.reason} A figure is old, so the use can be higher.")
    first = next(iter(figures.values()))
    return Outlook(first.harness, first.account, figures, found, cause, said)


def of_accounts(figures: list[Figure], hours: Hours, cost: float, now: float) -> list[Outlook]:
    accounts: dict[tuple[str, str], dict[int, Figure]] = {}
    for each in figures:
        accounts.setdefault((each.harness or "", each.account), {})[each.window.minutes] = each
    return [_of_account(accounts[key], hours, cost, now) for key in sorted(accounts)]
