"""An account's outlook as JSON fields and as text."""

from __future__ import annotations

from typing import Any

from builder_core.basics import limits, times
from builder_core.basics.quoting import one_line
from builder_core.habits.budget import chart, moments
from builder_core.habits.budget.figure import PERSON, Figure
from builder_core.habits.budget.outlook import Outlook

_NO_FIGURE = "no source has a figure"


def _time(moment: float | None) -> str | None:
    return None if moment is None else times.to_rfc3339(moment)


def _figure_fields(figure: Figure, now: float) -> dict[str, Any]:
    window, age = figure.window, figure.age(now)
    return {
        "used_pct": window.used_at(now),
        "resets_at": _time(window.resets),
        "has_reset": window.has_reset(now),
        "source": figure.source,
        "at": _time(window.at),
        "age_seconds": None if age is None else round(age),
        "is_old": figure.is_old(now),
    }


def _label(outlook: Outlook) -> str | None:
    return next((figure.label for figure in outlook.figures.values() if figure.label), None)


def fields(outlook: Outlook, now: float) -> dict[str, Any]:
    found: dict[str, Any] = {
        "harness": outlook.harness,
        "account": outlook.account,
        "label": _label(outlook),
        "advice": outlook.advice.word,
        "reason": outlook.advice.reason,
        "wait_until": _time(outlook.advice.until),
    }
    causes = {"forecast": outlook.cause} if outlook.cause else {}
    for key, minutes in (("five_hour", limits.FIVE_HOURS), ("week", limits.WEEK)):
        figure = outlook.figures.get(minutes)
        found[key] = _figure_fields(figure, now) if figure else None
        causes.update({} if figure else {key: _NO_FIGURE})
    forecast = outlook.forecast
    found["forecast"] = forecast and {
        "is_estimate": True,
        "ceiling_pct": round(forecast.ceiling, 1),
        "weighted_pct": round(forecast.weighted, 1),
        "runs_out_at": _time(forecast.runs_out),
    }
    return {**found, "causes": causes}


def _figure_text(figure: Figure | None, now: float) -> str:
    if figure is None:
        return f"unknown: {_NO_FIGURE}"
    window, age = figure.window, figure.age(now)
    if window.has_reset(now):
        reset = "it has reset since the figure"
    else:
        reset = f"resets {moments.ahead(window.resets, now)}" if window.resets else "reset unknown"
    source = "given by the person" if figure.source == PERSON else f"from {figure.source}"
    when = "age unknown" if age is None else f"{moments.span(age)} ago"
    old = " (old)" if figure.is_old(now) else ""
    return f"{window.used_at(now):g}% used, {reset}; {source}, {when}{old}"


def text(outlook: Outlook, now: float) -> str:
    said, forecast = outlook.advice, outlook.forecast
    name = " ".join(filter(None, (outlook.harness, outlook.account)))
    if _label(outlook) not in (None, outlook.account):
        name += f" ({_label(outlook)})"
    until = f" It resets {moments.ahead(said.until, now)}." if said.until else ""
    lines = [
        f"{one_line(name)}: {said.word}. {said.reason}{until}",
        f"Five hours  {_figure_text(outlook.figures.get(limits.FIVE_HOURS), now)}",
        f"Week        {_figure_text(outlook.figures.get(limits.WEEK), now)}",
    ]
    if forecast is None:
        return "\n  ".join([*lines, f"Forecast    none: {outlook.cause}"])
    out = f"; it runs out {moments.ahead(forecast.runs_out, now)}" if forecast.runs_out else ""
    lines += [
        f"Ceiling     {forecast.ceiling:.0f}% at the reset, on a straight line (estimate)",
        f"Forecast    {forecast.weighted:.0f}% at the reset, by working hours{out} (estimate)",
    ]
    return "\n  ".join([*lines, *chart.draw(forecast)])
