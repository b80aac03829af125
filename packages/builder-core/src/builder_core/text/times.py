"""Times as text: RFC 3339 for programs, and local or relative for people."""

from __future__ import annotations

import time
from datetime import datetime

_UNITS = {"m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}


def to_rfc3339(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def to_json(seconds: float | None) -> str | None:
    return None if seconds is None else to_rfc3339(seconds)


def span(text: str) -> int | None:
    """The seconds in a text such as 30m or 7d."""
    import re  # slow, and hooks import this module

    found = re.fullmatch(r"(\d{1,5})\s*([mhdw])", text.strip().lower())
    return int(found[1]) * _UNITS[found[2]] if found else None


def from_rfc3339(text: str) -> float | None:
    """None for text that is no time, and for the year 1, which some programs use for "unknown"."""
    # Python 3.9 reads neither Z nor every length of fraction.
    zone = text[19:].lstrip(".0123456789").upper().replace("Z", "+00:00")
    try:
        moment = datetime.fromisoformat(text[:19] + zone)
    except ValueError:
        return None
    return moment.timestamp() if moment.year >= 1970 else None


def exact(text: str) -> float | None:
    """As `from_rfc3339`, with the fraction of its second. It is for the order of two events."""
    seconds, rest = from_rfc3339(text), text[19:]
    fraction = rest[: len(rest) - len(rest.lstrip(".0123456789"))].rpartition(".")[2]
    return seconds and seconds + float(f"0.{fraction}")


def local(moment: float | str, form: str = "%Y-%m-%d %H:%M") -> str:
    """Seconds, or RFC 3339, on this machine's clock. Other text stays as it is."""
    seconds = from_rfc3339(moment) if isinstance(moment, str) else moment
    return str(moment) if seconds is None else time.strftime(form, time.localtime(seconds))


def local_date(moment: float | str) -> str:
    return local(moment, "%Y-%m-%d")


def ago(moment: float) -> str:
    minutes = int(time.time() - moment) // 60
    if minutes < 1:
        return "just now"
    if minutes < 120:
        return f"{minutes} min ago"
    return f"{minutes // 60} h ago" if minutes < 48 * 60 else f"{minutes // (24 * 60)} days ago"
