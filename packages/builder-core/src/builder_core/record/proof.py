"""Receipts of checks, and which of them are fresh for the tree as it is now."""

from __future__ import annotations

import zlib

from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader
from builder_core.record.line import Line
from builder_core.record.work import UNASKED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.record import turn_rule
    from builder_core.record.tree import Tree

FRESH, STALE, FAILED, MISSING, UNKNOWN = "fresh", "stale", "failed", "missing", "unknown"
RECENT_RECEIPTS = 100
_MEANINGS = {
    FRESH: "passed on this exact tree",
    STALE: "the tree changed after its last run",
    FAILED: "failed on this tree",
    MISSING: "never run",
}


def result(receipt: Record) -> str:
    """The state of its `Result`. An older receipt has only its exit status."""
    return str(receipt.data.get("result") or ("failed" if receipt.data["exit"] else "passed"))


def is_on(receipt: Record, fingerprint: str | None) -> bool:
    """A run that an older builder must not take as proof has its fingerprint under "tree"."""
    data = receipt.data
    return bool(fingerprint) and fingerprint in (data.get("fingerprint"), data.get("tree"))


def as_run(receipt: Record, *, is_current: bool = True) -> turn_rule.Ran:
    from builder_core.record import turn_rule

    data = receipt.data
    return turn_rule.Ran(
        data["command"],
        str(data.get("kind") or ""),
        result(receipt),
        is_current,
        str(data.get("cause") or ""),
        str(data.get("runner") or ""),
        bool(data.get("is_part")),
    )


def _open_failures(receipts: list[Record]) -> list[turn_rule.Ran]:
    if not any(result(receipt) == "failed" for receipt in receipts):
        return []  # session start comes this way, and the rule loads slowly
    from builder_core.record import turn_rule

    return turn_rule.open_failures([as_run(receipt) for receipt in reversed(receipts)])


class Check:
    """The state of one check. `own` has its receipts, the newest first."""

    def __init__(self, name: str | None, command: str, own: list[Record], now: str | None) -> None:
        self.name = name
        self.command = command
        self.own = own
        current = [receipt for receipt in own if is_on(receipt, now)]
        decided = [receipt for receipt in current if result(receipt) in ("passed", "failed")]
        #: The newest result decides, so a later failure on the same tree undoes a pass.
        self.receipt = next(iter(decided or current or own), None)
        data = self.receipt.data if self.receipt else {}
        #: "test", "lint", "type" or "build" for an observed run. None for one of `builder prove`.
        self.kind: str | None = data.get("kind")
        self.is_part = bool(data.get("is_part"))
        if decided:
            self.state = FRESH if result(decided[0]) == "passed" else FAILED
        else:
            self.state = MISSING if not own else STALE if now and not current else UNKNOWN
        self.cause = _MEANINGS.get(self.state, "builder cannot read the tree")
        if self.receipt and not decided:
            flaw = data.get("cause") if current or not data.get("tree") else None
            failed = "its last run failed, and " if result(self.receipt) == "failed" else ""
            self.cause = flaw or failed + self.cause

    def heed(self, parts: list[Record]) -> None:
        """A part that failed on this tree after the pass of the whole undoes that pass."""
        if self.receipt and self.state == FRESH:
            later = [r for r in parts if r.at > self.receipt.at]
            if failed := _open_failures(later):
                self.state, self.cause = FAILED, f"a part failed on this tree: {failed[-1].command}"


def _unnamed(receipts: list[Record], now: str | None) -> list[Check]:
    """Of the many runs that builder only observed, an old one matters only as the last test."""
    groups: dict[str, list[Record]] = {}
    for receipt in receipts:
        groups.setdefault(receipt.data["key"], []).append(receipt)
    found = [Check(None, own[0].data["command"], own, now) for own in groups.values()]
    tests = [check for check in found if check.kind == "test"]
    last = [] if any(check.state != STALE for check in tests) else tests[:1]
    return [
        check
        for check in found
        if check.state != STALE or check in last or not all(UNASKED in r.data for r in check.own)
    ]


class Proof:
    def __init__(
        self, line: Line, seconds: float, tree: Tree | None = None, since: float = 0
    ) -> None:
        """`since` leaves out older receipts of commands that builder.json does not name."""
        self.required = Project(line.cwd).checks()
        named = set(map(key, self.required.values()))
        with Reader(line.cwd) as reader:
            place = ("proof", None, line.repository, RECENT_RECEIPTS)
            # Many observed runs must not push the other receipts out of view.
            found = reader.find(*place) + reader.find(*place, without=UNASKED)
            for each in named:
                found += reader.find(*place, holding=each)
        #: The newest first.
        self.receipts = sorted({r.id: r for r in found}.values(), key=lambda r: -r.at)
        #: Why the tree has no fingerprint, if it has none.
        self.cause = None if line.found else "this folder is not in a git repository"
        self.fingerprint = None
        #: The changed files that count by their size and time.
        self.huge: list[str] = []
        if self.receipts and line.found:
            from builder_core.record.tree import Tree

            try:
                tree = tree or Tree(line.found, seconds)
                self.fingerprint, self.huge = tree.fingerprint(), tree.huge
            except BuilderError as error:
                self.cause = error.cause
        now = self.fingerprint
        current = [r for r in self.receipts if is_on(r, now)]
        self.checks = []
        for name, command in self.required.items():
            own = [r for r in self.receipts if r.data["key"] == key(command)]
            self.checks.append(Check(name, command, own, now))
            self.checks[-1].heed([r for r in current if key(command) in r.data.get("part_of", ())])
        # A receipt from another branch counts if it is for this same content.
        names = {name for name, _, _ in line.spans()}
        ours = [r for r in self.receipts if (r.topic in names and r.at > since) or is_on(r, now)]
        self.checks += _unnamed([r for r in ours if r.data["key"] not in named], now)
        #: The observed tests that failed on this tree, and did not pass after that.
        self.failures = [run for run in _open_failures(current) if run.kind == "test"]

    @property
    def lacking(self) -> list[Check]:
        return [check for check in self.checks if check.name and check.state != FRESH]

    @property
    def is_proved(self) -> bool:
        return not self.lacking if self.required else self.has_pass

    @property
    def has_pass(self) -> bool:
        """What serves where no check is named. An observed lint, type check or build does not."""
        passed = any(c.state == FRESH and c.kind in (None, "test") for c in self.checks)
        return passed and not self.failures


def key(command: str) -> str:
    """What ties a receipt to its check. The stored command is masked, so it cannot do that."""
    return f"{zlib.crc32(command.encode('utf-8', 'replace')):08x}"
