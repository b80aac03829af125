"""`Supersedes:`. A marker is live until a later one names it."""

from __future__ import annotations

import re

from builder_core.basics.marker_kinds import EVERY, SUPERSEDES, Kind
from builder_core.basics.quoting import quoted
from builder_core.habits.tickets.marker_fields import Fields
from builder_core.habits.tickets.marker_history import HEX, Commit, History

_TICKET_ID = re.compile(r"\b[A-Z][A-Z0-9]*-\d+\b|(?<=#)\d+\b|(?<=\bticket )[\w.-]*\d[\w-]*")


class Marker:
    def __init__(self, kind: Kind, commit: Commit) -> None:
        self.commit = commit
        self.fields = Fields(kind, commit.body)
        self.problems = list(self.fields.problems())
        self.is_live = True


def live(history: History, kind: Kind) -> list[Marker]:
    """The live markers of a kind, oldest first, each with the problems of its own message."""
    earlier: dict[str, Marker] = {}
    for commit in reversed(history.commits):
        if commit.is_marker(kind.name):
            marker = Marker(kind, commit)
            _retract(history, marker, earlier)
            earlier[commit.id] = marker
    return [marker for marker in earlier.values() if marker.is_live]


def _named(marker: Marker) -> list[str]:
    """The ids that open each value. A reason can follow them."""
    found = []
    for value in marker.fields.values(SUPERSEDES):
        if re.match(r"\(none\b", value):
            continue
        words = re.split(r"[\s,;]+", value)
        count = next((n for n, word in enumerate(words) if not HEX.fullmatch(word)), len(words))
        found += words[:count]
        if not count:
            marker.problems.append(
                f"`Supersedes:` is {quoted(value, 60)}, but must be 7 to 40 lowercase hex digits"
            )
    return found


def _retract(history: History, marker: Marker, earlier: dict[str, Marker]) -> None:
    kind, named, targets = marker.fields.kind, _named(marker), []
    # Where each live marker is checked, a retraction hides a failure. So it must be exact.
    is_strict = kind.checked == EVERY
    if is_strict and max(len(named), len(marker.fields.values(SUPERSEDES))) > 1:
        marker.problems.append("it can have only one `Supersedes:`, with one id")
    for digits in named:
        commit = history.find(digits)
        said = f"`Supersedes:` names {digits[:12]}, which"
        if commit is None:
            marker.problems.append(f"{said} is no commit in this clone")
        elif commit.id in earlier:
            targets.append(earlier[commit.id])
            if is_strict and not targets[-1].is_live:
                marker.problems.append(f"{said} another marker already supersedes")
        elif is_strict or not _is_waived(marker, commit):
            marker.problems.append(
                f"{said} is not an earlier marker in the range (a rebase changes ids)"
                if commit.is_marker(kind.name)
                else f"{said} is no {kind.name} marker"
            )
    if not (is_strict and marker.problems):
        for target in targets:
            target.is_live = False


def _is_waived(marker: Marker, named: Commit) -> bool:
    reviewed = (HEX.match(value) for value in marker.fields.values("Reviewed"))
    if any(found and named.id.startswith(found[0]) for found in reviewed):
        return True
    ticket = _TICKET_ID.search(marker.commit.subject)
    return ticket is not None and ticket[0] in _TICKET_ID.findall(named.subject)
