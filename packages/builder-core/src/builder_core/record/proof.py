"""Receipts of checks, and which of them are fresh for the tree as it is now."""

from __future__ import annotations

import zlib

from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader
from builder_core.record.line import Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.record.tree import Tree

FRESH, STALE, FAILED, MISSING, UNKNOWN = "fresh", "stale", "failed", "missing", "unknown"
_RECENT_RECEIPTS = 100
_MEANINGS = {
    FRESH: "passed on this exact tree",
    STALE: "the tree changed after its last run",
    FAILED: "failed on this tree",
    MISSING: "never run",
}


class Check:
    """The state of one check."""

    def __init__(self, name: str | None, command: str, own: list[Record], now: str | None) -> None:
        self.name = name
        self.command = command
        current = [receipt for receipt in own if now and receipt.data.get("fingerprint") == now]
        #: The newest receipt decides, so a later failure on the same tree undoes a pass.
        self.receipt = next(iter(current or own), None)
        if current:
            self.state = FRESH if current[0].data["exit"] == 0 else FAILED
        else:
            self.state = MISSING if not own else STALE if now else UNKNOWN
        self.cause = _MEANINGS.get(self.state, "builder cannot read the tree")
        if self.receipt and not current:
            code, flaw = self.receipt.data["exit"], self.receipt.data.get("cause")
            self.cause = flaw or (f"its last run failed, and {self.cause}" if code else self.cause)


class Proof:
    def __init__(
        self, line: Line, seconds: float, tree: Tree | None = None, since: float = 0
    ) -> None:
        """`since` leaves out older receipts of commands that builder.json does not name."""
        self.required = Project(line.cwd).checks()
        with Reader(line.cwd) as reader:
            receipts = reader.find("proof", None, line.repository, _RECENT_RECEIPTS)
        #: Why the tree has no fingerprint, if it has none.
        self.cause = None if line.found else "this folder is not in a git repository"
        now = None
        if receipts and line.found:
            from builder_core.record.tree import Tree

            try:
                now = (tree or Tree(line.found, seconds)).fingerprint()
            except BuilderError as error:
                self.cause = error.cause
        # A receipt from another branch counts if it is for this same content.
        names = {name for name, _, _ in line.spans()}
        ours = [
            r
            for r in receipts
            if (r.topic in names and r.at > since) or (now and r.data.get("fingerprint") == now)
        ]
        self.checks = [
            Check(name, command, [r for r in receipts if r.data["key"] == key(command)], now)
            for name, command in self.required.items()
        ]
        named = set(map(key, self.required.values()))
        for other in dict.fromkeys(r.data["key"] for r in ours if r.data["key"] not in named):
            own = [receipt for receipt in ours if receipt.data["key"] == other]
            self.checks.append(Check(None, own[0].data["command"], own, now))

    @property
    def lacking(self) -> list[Check]:
        return [check for check in self.checks if check.name and check.state != FRESH]

    @property
    def is_proved(self) -> bool:
        if self.required:
            return not self.lacking
        return any(check.state == FRESH for check in self.checks)


def key(command: str) -> str:
    """What ties a receipt to its check. The stored command is masked, so it cannot do that."""
    return f"{zlib.crc32(command.encode('utf-8', 'replace')):08x}"
