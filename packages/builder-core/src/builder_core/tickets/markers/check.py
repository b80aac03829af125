"""`builder ticket check`: judge the markers in base..head. It needs only git."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Iterator

from builder_core.commands import output
from builder_core.config import Project
from builder_core.record import standing
from builder_core.system import git
from builder_core.text.marker_kinds import DELTA, EVERY, NONE, SUPERSEDES, Kind
from builder_core.text.quoting import one_line, quoted
from builder_core.tickets.commits import SECONDS
from builder_core.tickets.markers.fields import Fields
from builder_core.tickets.markers.history import HEX, Commit, History, log

_TICKET_ID = re.compile(r"\b[A-Z][A-Z0-9]*-\d+\b|(?<=#)\d+\b|(?<=\bticket )[\w.-]*\d[\w-]*")
_PAIR = re.compile(rf"({HEX.pattern})\.\.\.?({HEX.pattern})")


class Marker:
    def __init__(self, kind: Kind, commit: Commit) -> None:
        self.commit = commit
        self.fields = Fields(kind, commit.body)
        self.problems = list(self.fields.problems())
        self.is_live = True


def live(history: History, kind: Kind) -> list[Marker]:
    """The markers of a kind that no later one supersedes, oldest first."""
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
        self._ignored = self._of_a_parent()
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
        history, command = self.history, _command(kind)
        markers = [each for each in live(history, kind) if each.commit.id not in self._ignored]
        if not markers:
            span = f"{history.base[:12]}..{history.head[:12]}"
            means = ", which records a review," if kind.is_receipt else ""
            yield f"No {kind.name} marker{means} is in {span}. Run `{command}`."
            return
        for marker in markers if kind.checked == EVERY else markers[-1:]:
            id = marker.commit.id[:12]
            retract = f" --supersedes {id}" if kind.checked == EVERY and not kind.is_receipt else ""
            for problem in (*marker.problems, *(self._receipt(marker) if kind.is_receipt else ())):
                yield f"{kind.name} {id}: {problem}. Run `{command}{retract}`."
        if kind.is_receipt:
            yield from filter(None, [standing.of(history.root, history.head, history.base).block()])
        newest = markers[-1].commit
        if paths := [p for p in history.changed_since(newest) if not self._rules.is_evidence(p)]:
            more = f" and {len(paths) - 5} more" if len(paths) > 5 else ""
            yield (
                f"{kind.name} {newest.id[:12]} does not cover the head: "
                f"{one_line(', '.join(paths[:5]))}{more} changed after it. "
                f"Run `{command}` for a new pass."
            )

    def _of_a_parent(self) -> set[str]:
        """The commits below a stacked branch. Its newest review says where its own work starts."""
        history = self.history
        for receipt in live(history, self._rules.kind(standing.KIND))[-1:]:
            pair = _PAIR.search(" ".join(receipt.fields.values("Range")))
            start = history.find(pair[1]) if pair else None
            if start and start in history.commits and start.tree != receipt.commit.tree:
                return {commit.id for commit in log(history.root, f"{history.base}..{start.id}")}
        return set()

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


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("base", metavar="BASE", help="its builder.json gives the project's rules")
    parser.add_argument("head", metavar="HEAD", nargs="?", default="HEAD", help="default: HEAD")
    parser.add_argument(
        "--marker",
        metavar="KIND",
        action="append",
        required=True,
        help="a kind that must pass, such as simplify or review; give one for each kind",
    )
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    check = Check(os.getcwd(), options.base, options.head, options.marker)
    fields = {
        "passed": not check.reasons,
        "base": check.history.base,
        "head": check.history.head,
        "reasons": check.reasons,
        "notes": check.notes,
    }
    verdict = f"The markers {'fail' if check.reasons else 'pass'} at {check.history.head[:12]}."
    lines = [verdict, *(f"- {reason}" for reason in check.reasons), *check.notes]
    output.report(options, fields, "\n".join(lines))
    return 1 if check.reasons else 0
