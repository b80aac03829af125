"""List prices from the optional library genai-prices.

Its import takes about a second, and a plugin copy cannot import it. So its answers are cached.
"""

from __future__ import annotations

import os
from datetime import date, datetime, timezone
from importlib.util import find_spec
from typing import Any

from builder_core.system import cache

#: The first second of each price, oldest first, with the dollars for a million of each kind.
Schedule = list[tuple[float, dict[str, float]]]

KINDS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
_ENTRY = ("prices", "list")


def _find(name: str) -> Any:
    """A gateway puts the vendor before the model, as in `VENDOR/MODEL`."""
    from genai_prices import Usage, calc_price

    for each in (name, name.rpartition("/")[2]):
        try:
            return calc_price(Usage(), each).model
        except LookupError:
            continue
    return None


def _rates(prices: Any) -> dict[str, float]:
    """A sum of requests does not tell which of them were long, so each gets the base price."""
    given = {kind: getattr(prices, f"{kind}_mtok") for kind in KINDS}
    return {k: float(getattr(v, "base", v)) for k, v in given.items() if v is not None}


def _ask(name: str, tier: str) -> Schedule:
    model = _find(name)
    if model is None:
        return []
    changes = [*(model.prices if isinstance(model.prices, list) else ())]
    changes += model.price_variants or ()
    days = {getattr(change.constraint, "start_date", date(1970, 1, 1)) for change in changes}
    schedule = []
    for day in sorted({date(1970, 1, 1), *days}):
        start = datetime(day.year, day.month, day.day, tzinfo=timezone.utc)
        rates = _rates(model.get_prices(start))
        if tier:
            special = _rates(model.get_prices(start, {"speed": tier, "service_tier": tier}))
            rates = {} if special == rates else special  # the library knows no such tier
        schedule.append((start.timestamp(), rates))
    return schedule


class Library:
    def __init__(self) -> None:
        found = find_spec("genai_prices")
        self.is_here = found is not None
        self._known = cache.load(*_ENTRY)
        if found and found.origin:
            stamp = f"{found.origin} {os.stat(found.origin).st_ctime_ns}"
            if self._known.get("stamp") != stamp:
                self._known = {"stamp": stamp}

    def rates(self, model: str, tier: str, at: float) -> dict[str, float]:
        """Empty if the model had no list price at that time."""
        key = f"{model}\n{tier}"
        if key not in self._known and self.is_here:
            self._known[key] = _ask(model, tier)
            cache.save(*_ENTRY, self._known, keep=None)
        schedule: Schedule = self._known.get(key, [])
        return next((rates for start, rates in reversed(schedule) if start <= at), {})
