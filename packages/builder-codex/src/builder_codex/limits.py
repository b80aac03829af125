"""Codex CLI writes the limits that each reply carries into the session's rollout."""

from __future__ import annotations

import os

from builder_codex import adapter
from builder_core.harness import files, limits, payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

FIX = "Run one turn with a ChatGPT plan. A turn with an API key reports no limits."
#: How many day folders, how many rollouts, and how many bytes at the end of each.
_QUICK, _THOROUGH = (8, 3, 128_000), (None, 30, 8_000_000)
#: A row with another id is the limit of one model, not of the plan.
_PLAN_IDS = (None, "codex")


def _newest_first(folder: str, depth: int) -> Iterator[str]:
    """The folders that are `depth` levels down. Their names are years, months and days."""
    if depth == 0:
        yield folder
        return
    for name in reversed(files.names(folder)):
        yield from _newest_first(os.path.join(folder, name), depth - 1)


def _rollouts(days: int | None) -> list[tuple[float, str]]:
    """The last one written comes first. A resumed session stays in the folder of its first day."""
    found = []
    sessions = os.path.join(adapter.config_folder(), "sessions")
    for number, day in enumerate(_newest_first(sessions, 3)):
        if number == days:
            break
        for path in (os.path.join(day, name) for name in files.names(day)):
            try:
                if path.endswith(".jsonl") and os.path.isfile(path):
                    found.append((os.path.getmtime(path), path))
            except FileNotFoundError:
                continue
    return sorted(found, reverse=True)


def _last_rows(path: str, size: int) -> Iterator[dict[str, Any]]:
    """The rows that can hold a window, from the end of the file backwards."""
    try:
        with open(path, "rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - size, 0))
            tail = file.read(size)
    except FileNotFoundError:
        return
    start = len(tail)
    while (hit := tail.rfind(b'"used_percent"', 0, start)) >= 0:
        start, end = tail.rfind(b"\n", 0, hit) + 1, tail.find(b"\n", hit)
        try:
            yield payload.decode(tail[start : end if end >= 0 else None])
        except ValueError:  # the writer, or the start of the tail, cut this line
            continue


def _windows(row: dict[str, Any], modified: float) -> list[limits.Window]:
    from builder_core.harness import times

    given = payload.table(payload.table(row, "payload"), "rate_limits")
    if given.get("limit_id") not in _PLAN_IDS:
        return []
    at = times.from_rfc3339(payload.text(row, "timestamp")) or modified
    found = (
        limits.window(s.get("window_minutes"), s.get("used_percent"), s.get("resets_at"), at)
        for s in (payload.table(given, "primary"), payload.table(given, "secondary"))
    )
    return [window for window in found if window]


def _last_windows(path: str, modified: float, size: int) -> list[limits.Window]:
    last: dict[int, limits.Window] = {}
    for row in _last_rows(path, size):
        for window in _windows(row, modified):
            last.setdefault(window.minutes, window)
        if len(last) == len(limits.NAMES):
            break
    return list(last.values())


def from_logs(*, quick: bool) -> list[limits.Window]:
    days, count, size = _QUICK if quick else _THOROUGH
    found: list[limits.Window] = []
    for modified, path in _rollouts(days)[:count]:
        if len({w.minutes for w in found if (w.at or 0) >= modified}) == len(limits.NAMES):
            break  # no other file can hold a later figure
        found += _last_windows(path, modified, size)
    return found


def from_status_line(fields: dict[str, Any]) -> list[limits.Window]:
    return []
