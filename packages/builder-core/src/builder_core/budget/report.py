"""An account's outlook as JSON fields, and as text with a chart of the week."""

from __future__ import annotations

import time
from typing import Any

from builder_core.budget.figure import PERSON, Figure
from builder_core.budget.forecast import DAY, Forecast
from builder_core.budget.outlook import Outlook
from builder_core.harness import limits
from builder_core.text import table, times
from builder_core.text.quoting import one_line

_WIDTH, _POINTS_PER_MARK = 25, 4
_LEGEND = "# used   + estimated   | the limit"
_NO_FIGURE = "no source has a figure"


def span(seconds: float) -> str:
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.0f} h" if seconds < 48 * 3600 else f"{seconds / 86400:.1f} days"


def ahead(moment: float, now: float) -> str:
    return f"{time.strftime('%a %H:%M', time.localtime(moment))} (in {span(max(moment - now, 0))})"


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


def _figure_fields(figure: Figure, now: float) -> dict[str, Any]:
    window, age = figure.window, figure.age(now)
    return {
        "used_pct": window.used_at(now),
        "resets_at": times.to_json(window.resets),
        "has_reset": window.has_reset(now),
        "source": figure.source,
        "at": times.to_json(window.at),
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
        "wait_until": times.to_json(outlook.advice.until),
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
        "runs_out_at": times.to_json(forecast.runs_out),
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
    rows = [
        ("Five hours", _figure_text(outlook.figures.get(limits.FIVE_HOURS), now)),
        ("Week", _figure_text(outlook.figures.get(limits.WEEK), now)),
    ]
    if forecast is None:
        rows.append(("Forecast", f"none: {outlook.cause}"))
    else:
        out = f"; it runs out {ahead(forecast.runs_out, now)}" if forecast.runs_out else ""
        end = forecast.weighted
        rows += [
            ("Ceiling", f"{forecast.ceiling:.0f}% at the reset, on a straight line (estimate)"),
            ("Forecast", f"{end:.0f}% at the reset, by working hours{out} (estimate)"),
        ]
    first = f"{one_line(name)}: {said.word}. {said.reason}{until}"
    return "\n  ".join([first, *table.lines(rows), *(draw(forecast) if forecast else ())])
