"""MERGED
Read and write times as a person does.
The week as a few lines of plain text.
An account's outlook as JSON fields and as text.
"""

from __future__ import annotations

import re
import time
from datetime import datetime, timedelta
from typing import Any

from builder_core.budget.figure import PERSON, Figure
from builder_core.budget.forecast import DAY, Forecast
from builder_core.budget.outlook import Outlook
from builder_core.harness import limits
from builder_core.text import times
from builder_core.text.quoting import one_line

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
        reset = f"resets {ahead(window.resets, now)}" if window.resets else "reset unknown"
    source = "given by the person" if figure.source == PERSON else f"from {figure.source}"
    when = "age unknown" if age is None else f"{span(age)} ago"
    old = " (old)" if figure.is_old(now) else ""
    return f"{window.used_at(now):g}% used, {reset}; {source}, {when}{old}"


def text(outlook: Outlook, now: float) -> str:
    said, forecast = outlook.advice, outlook.forecast
    name = " ".join(filter(None, (outlook.harness, outlook.account)))
    if _label(outlook) not in (None, outlook.account):
        name += f" ({_label(outlook)})"
    until = f" It resets {ahead(said.until, now)}." if said.until else ""
    lines = [
        f"{one_line(name)}: {said.word}. {said.reason}{until}",
        f"Five hours  {_figure_text(outlook.figures.get(limits.FIVE_HOURS), now)}",
        f"Week        {_figure_text(outlook.figures.get(limits.WEEK), now)}",
    ]
    if forecast is None:
        return "\n  ".join([*lines, f"Forecast    none: {outlook.cause}"])
    out = f"; it runs out {ahead(forecast.runs_out, now)}" if forecast.runs_out else ""
    lines += [
        f"Ceiling     {forecast.ceiling:.0f}% at the reset, on a straight line (estimate)",
        f"Forecast    {forecast.weighted:.0f}% at the reset, by working hours{out} (estimate)",
    ]
    return "\n  ".join([*lines, *draw(forecast)])
