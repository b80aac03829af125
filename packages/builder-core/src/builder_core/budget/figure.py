"""One measurement of one limit, with its account and its source."""

from __future__ import annotations

import os

from builder_core.harness import limits, registry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MATCHBLOX, LOG, STATUS_LINE, PERSON = "matchblox", "session log", "status line", "person"
_OLD_SECONDS = 3600


class Figure:
    def __init__(
        self,
        harness: str | None,
        account: str,
        source: str,
        window: limits.Window,
        *,
        label: str = "",
        is_stale: bool = False,
    ) -> None:
        self.harness = harness
        #: The config folder that is signed in, where that is known. Else a name.
        self.account = account
        self.source = source
        self.window = window
        #: The source's own name for the account.
        self.label = label
        #: The source itself does not trust it.
        self.is_stale = is_stale

    def age(self, now: float) -> float | None:
        return None if self.window.at is None else max(now - self.window.at, 0)

    def is_old(self, now: float) -> bool:
        return self.is_stale or (self.age(now) or 0) > _OLD_SECONDS


def providers() -> dict[str, limits.Limits]:
    return {a.NAME: found for a in registry.adapters() if (found := registry.limits(a.NAME))}


def account_of(harness: str) -> str:
    """One config folder holds one sign-in. So builder tells accounts apart with no credential."""
    return os.path.realpath(registry.adapter(harness).config_folder())


def newest(figures: Iterable[Figure]) -> list[Figure]:
    """One figure for each account and window. The person need not give a known reset again."""
    found: dict[tuple[str | None, str, int], Figure] = {}
    for each in sorted(figures, key=lambda figure: figure.window.at or 0):
        window = each.window
        key = (each.harness, each.account, window.minutes)
        known = found[key].window.resets if key in found else None
        if each.source == PERSON and window.resets is None and (window.at or 0) < (known or 0):
            window.resets = known
        found[key] = each
    return list(found.values())
