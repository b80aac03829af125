"""The few narrow rules that would remove most of the holds that the preset leaves."""

from __future__ import annotations

import shlex
from collections import Counter
from typing import NamedTuple

from builder_core.guards.classifier.send import PUSHES
from builder_core.replay.guarding import Hold, Narrow
from builder_core.text.masking import mask

_MOST_RULES = 5
_FEWEST_HOLDS = 3
#: These are worth their question. A `forge` rule would also let an approval go.
_NEVER = (*PUSHES, "forge", "forge-admin", "publish")


class Suggestion(NamedTuple):
    command: str
    #: How many more calls go, once the suggestions before it are rules too.
    holds: int


def _command(rule: Narrow) -> str:
    scope = ["--repo", rule.repository] if rule.repository else ["--everywhere"]
    return shlex.join(["builder", "rules", "add", "allow", rule.kind, rule.destination, *scope])


def _can_suggest(rule: Narrow | None) -> bool:
    if rule is None or rule.kind in _NEVER or rule.destination.startswith("-"):
        return False
    text = _command(rule)
    # fish reads a backslash inside single quotes, so there it could end them.
    return len(text) <= 300 and text.isprintable() and "\\" not in text and mask(text) == text


def for_holds(holds: list[Hold]) -> list[Suggestion]:
    left = [
        set(filter(None, hold.needs))
        for hold in holds
        if hold.held_with_preset and all(map(_can_suggest, hold.needs))
    ]
    chosen: list[Suggestion] = []
    while len(chosen) < _MOST_RULES:
        alone = Counter(rule for needs in left if len(needs) == 1 for rule in needs)
        if max(alone.values(), default=0) < _FEWEST_HOLDS:
            break
        best, count = alone.most_common(1)[0]
        chosen.append(Suggestion(_command(best), count))
        left = [needs - {best} for needs in left]
    return chosen
