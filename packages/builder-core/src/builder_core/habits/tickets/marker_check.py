"""Judge the markers in base..head. It needs only git."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from builder_core.basics import git
from builder_core.basics.marker_kinds import DELTA, EVERY, NONE, Kind
from builder_core.basics.project import Project
from builder_core.basics.quoting import one_line, quoted
from builder_core.habits.tickets import marker_retractions
from builder_core.habits.tickets.marker_history import HEX, SECONDS, History, log
from builder_core.habits.tickets.marker_retractions import Marker

_PAIR = re.compile(rf"({HEX.pattern})\.\.\.?({HEX.pattern})")


def _command(kind: Kind) -> str:
    """The command that writes a marker, with each field that it needs."""
    if kind.is_receipt:
        return "builder ticket review"
    passes = kind.words.get("Pass", ("NAME",))
    fields = (f"--pass {passes[0]}" if f == "Pass" else f"--field {f}=TEXT" for f in kind.fields)
    return " ".join(["builder ticket mark", kind.short, *fields])


class Check:
    def __init__(self, root: str, base: str, head: str, kinds: list[str]) -> None:
        self.history = History(root, base, head)
        # The work under check can edit its own builder.json, so only the base's counts.
        self._rules = Project(root, self.history.base).markers()
        #: Each failure, with its fix.
        self.reasons: list[str] = []
        #: What there is to say about the kinds that never fail.
        self.notes: list[str] = []
        for kind in dict.fromkeys(map(self._rules.kind, kinds)):
            if kind.checked == NONE:
                self.notes.append(self._advice(kind))
            else:
                self.reasons += self._failures(kind)

    def _failures(self, kind: Kind) -> Iterator[str]:
        history, live = self.history, marker_retractions.live(self.history, kind)
        command = _command(kind)
        if not live:
            span = f"{history.base[:12]}..{history.head[:12]}"
            yield f"No {kind.name} marker is in {span}. Run `{command}`."
            return
        for marker in live if kind.checked == EVERY else live[-1:]:
            id = marker.commit.id[:12]
            retract = f" --supersedes {id}" if kind.checked == EVERY and not kind.is_receipt else ""
            for problem in (*marker.problems, *(self._receipt(marker) if kind.is_receipt else ())):
                yield f"{kind.name} {id}: {problem}. Run `{command}{retract}`."
        newest = live[-1].commit
        if paths := [path for path in history.changed_since(newest) if not self._is_evidence(path)]:
            more = f" and {len(paths) - 5} more" if len(paths) > 5 else ""
            yield (
                f"{kind.name} {newest.id[:12]} does not cover the head: "
                f"{one_line(', '.join(paths[:5]))}{more} changed after it. "
                f"Run `{command}` for a new pass."
            )

    def _is_evidence(self, path: str) -> bool:
        return any(
            path == entry or path.startswith(entry.rstrip("/") + "/") or fnmatchcase(path, entry)
            for entry in self._rules.evidence
        )

    def _receipt(self, marker: Marker) -> Iterator[str]:
        commit, fields = marker.commit, marker.fields
        parent = self.history.find(commit.parents[0]) if commit.parents else None
        if parent is None or parent.tree != commit.tree:
            yield "it changes files, but a receipt must be an empty commit"
        for value in filter(None, fields.values("Reviewed")):
            reviewed = HEX.match(value)
            if reviewed is None:
                yield f"`Reviewed:` is {quoted(value, 60)}, but must be a commit's id"
            elif lost := self._lost(marker, "Reviewed", reviewed[0]):
                yield lost
            elif not commit.parents[0].startswith(reviewed[0]) and (why := fields.absence(DELTA)):
                yield f"`Reviewed:` is not its parent, and {why}"
        for pair in _PAIR.findall(" ".join(fields.values("Range"))):
            yield from filter(None, (self._lost(marker, "Range", end) for end in pair))

    def _lost(self, marker: Marker, field: str, digits: str) -> str | None:
        found = self.history.find(digits)
        if found and self.history.is_ancestor(found, marker.commit):
            return None
        what = "not an ancestor of the marker" if found else "no commit in this clone"
        return (
            f"`{field}:` names {digits[:12]}, which is {what} (a rebase after a review does this)"
        )

    def _advice(self, kind: Kind) -> str:
        root, base = self.history.root, self.history.base
        # The search only narrows the log. The subject decides.
        likely = log(root, "--date-order", "--fixed-strings", f"--grep={kind.name}:", base)
        last = next((commit.id for commit in likely if commit.is_marker(kind.name)), None)
        span = f"{last}..{base}" if last else base
        merges = git.output(root, "rev-list", "--count", "--merges", span, "--", seconds=SECONDS)
        since = f"since the last one, {last[:12]}" if last else "which has no such marker"
        return f"{kind.name} is advice only. Merges on the base, {since}: {merges.strip()}."


def reasons(root: str, base: str, head: str, kinds: list[str]) -> list[str]:
    """Each reason why the markers fail, with its fix. Empty when all pass."""
    return Check(root, base, head, kinds).reasons
