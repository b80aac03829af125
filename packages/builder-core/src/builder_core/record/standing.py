"""What the reviews of a branch come to. It reads only commits, so each clone gets one answer."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from builder_core.config import Project
from builder_core.system import git
from builder_core.text.marker_kinds import DELTA
from builder_core.text.quoting import one_line

KIND = "arm(ticket)"
NONE, PASSING, BLOCKING, OVERRULED, STALE = "none", "passing", "blocking", "overruled", "stale"
NO_VERDICT = "no verdict"
#: After this many blocking reviews in a row, the person decides.
MOST_ROUNDS = 3
#: The fields that builder adds to those of the kind.
OVERRULE, DISPUTE, SAME_VENDOR = "Overruled", "Dispute", "Same-vendor"
OVERRULE_COMMAND = 'builder ticket overrule "REASON"'
_SECONDS = 60
#: The default branches of the remotes, as words for git.
SHARED = ("--remotes=*/HEAD", "--remotes=*/main", "--remotes=*/master")
#: git takes a pattern with no wildcard as a folder.
_LOCAL = ("--branches=mai[n]", "--branches=maste[r]")


class Receipt(NamedTuple):
    id: str
    tree: str
    parent: str
    #: The tree below the receipt. An amend can put the fix into the receipt itself.
    tree_below: str
    body: str

    def field(self, name: str) -> str:
        """builder writes each field on its own line, and indents all other text."""
        found = re.search(rf"^{name}: *(.*)", self.body, re.M)
        return found[1].strip() if found else ""

    @property
    def verdict(self) -> str | None:
        found = re.match(r"(PASS|BLOCKING|NON-BLOCKING)\b", self.field("Verdict"))
        return found[1] if found else None


class Standing(NamedTuple):
    state: str
    newest: Receipt | None = None
    #: The reviews from the first block that still stands, oldest first.
    open: tuple[Receipt, ...] = ()
    #: How many reviews have run.
    reviews: int = 0
    #: Each reason that the person gave, oldest first.
    overrules: tuple[str, ...] = ()

    @property
    def blocks(self) -> list[Receipt]:
        return [each for each in self.open if each.verdict == "BLOCKING"]

    @property
    def rounds(self) -> int:
        """The blocking reviews since the last pass or overrule."""
        return len(self.blocks)

    @property
    def reason(self) -> str | None:
        """Why the person overruled."""
        return self.newest.field(OVERRULE) if self.newest and self.state == OVERRULED else None

    @property
    def dispute(self) -> str:
        return next(filter(None, (each.field(DISPUTE) for each in self.open)), "")

    @property
    def is_passed(self) -> bool:
        return self.state in (PASSING, OVERRULED)

    def block(self) -> str | None:
        """Why a blocking review stops the work, with the way on. None if none does."""
        if not self.open:
            return None
        if self.rounds >= MOST_ROUNDS:
            return (
                f"{self.rounds} reviews in a row are BLOCKING, so the person decides. Stop, and "
                "show them the findings. They can allow another review, or run "
                f"`{OVERRULE_COMMAND}`."
            )
        later = " No later review has passed changed code." * (self.open[-1] != self.blocks[-1])
        return (
            f"The review {self.blocks[-1].id[:12]} is BLOCKING.{later} Commit a fix and review "
            f"again, or ask the person to run `{OVERRULE_COMMAND}`."
        )

    def summary(self) -> str:
        """One line for a person."""
        if self.newest is None:
            return "No review has run."
        vendor = one_line(self.newest.field("Vendor")) or "a reviewer"
        if self.newest.field(SAME_VENDOR):
            vendor += ", the writer's own vendor"
        said = {
            PASSING: f"{self.newest.verdict}, by {vendor}.",
            BLOCKING: f"BLOCKING, in round {self.rounds}, by {vendor}.",
            OVERRULED: f"BLOCKING, by {vendor}. The person overruled it: {self.reason}",
            STALE: f"Stale: the code has changed since the review by {vendor}.",
            NO_VERDICT: f"No verdict was given by {vendor}.",
        }[self.state]
        earlier = self.overrules[:-1] if self.state == OVERRULED else self.overrules
        return said + "".join(f" Earlier, the person overruled a block: {why}" for why in earlier)

    def fields(self) -> dict[str, Any]:
        return {
            "state": self.state,
            "rounds": self.rounds,
            "reason": self.reason,
            "receipt": self.newest and self.newest.id,
            "summary": self.summary(),
        }


def _receipts(root: str, tip: str, below: tuple[str, ...]) -> list[Receipt]:
    """Oldest first. The search only narrows the log. The subject decides."""
    form = ("-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %T %P%x00%s%x00%b")
    words = ("--date-order", "--reverse", "--fixed-strings", f"--grep={KIND}:", "--min-parents=1")
    log = git.output(root, "log", *form, *words, tip, "--not", *below, "--", seconds=_SECONDS)
    parts = iter(log.split("\0"))
    rows = [
        (ids.split(), body)
        for ids, subject, body in zip(parts, parts, parts)
        if subject.startswith(f"{KIND}:")
    ]
    if not rows:
        return []
    asked = "".join(f"{ids[2]}^{{tree}}\n" for ids, _ in rows)
    trees = git.output(root, "cat-file", "--batch-check=%(objectname)", stdin=asked, seconds=60)
    return [
        Receipt(ids[0], ids[1], ids[2], tree, body)
        for (ids, body), tree in zip(rows, trees.split())
    ]


def _open(receipts: list[Receipt]) -> tuple[Receipt, ...]:
    """A pass of code that was blocked is only a second opinion, so it lifts nothing."""
    found: list[Receipt] = []
    for each in receipts:
        blocked = {earlier.tree_below for earlier in found if earlier.verdict == "BLOCKING"}
        passes = each.verdict in ("PASS", "NON-BLOCKING") and each.tree_below not in blocked
        if passes or each.field(OVERRULE):
            found = []
        elif found or each.verdict == "BLOCKING":
            found.append(each)
    return tuple(found)


def _covers(root: str, receipt: Receipt, tip: str, rules_at: str) -> bool:
    """A rebase carries a receipt onto code that no reviewer read."""
    reviewed = re.match(r"[0-9a-f]{7,64}\b", receipt.field("Reviewed"))
    if reviewed is None or receipt.tree != receipt.tree_below:
        return False
    if not receipt.parent.startswith(reviewed[0]):
        ancestor = ("merge-base", "--is-ancestor", reviewed[0], receipt.id)
        if not receipt.field(DELTA) or git.run(root, *ancestor, seconds=_SECONDS).code:
            return False
    diff = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
    changed = git.output(root, *diff, receipt.id, tip, "--", seconds=_SECONDS).split("\0")[:-1]
    return not changed or all(map(Project(root, rules_at).markers().is_evidence, changed))


def of(root: str, tip: str = "HEAD", base: str = "", *, outgoing: bool = False) -> Standing:
    """The standing of `base..tip`. With no base, that of the commits on no default branch.

    With `outgoing`, only a remote's default branches count as such.
    """
    commit = git.commit(root, tip, seconds=_SECONDS)
    below = (base,) if base else SHARED if outgoing else (*SHARED, *_LOCAL)
    receipts = _receipts(root, commit, below) if commit else []
    if not commit or not receipts:
        return Standing(NONE)
    newest, still_open = receipts[-1], _open(receipts)
    if still_open:
        state = BLOCKING
    elif not _covers(root, newest, commit, base or commit):
        state = STALE
    else:
        state = OVERRULED if newest.field(OVERRULE) else PASSING if newest.verdict else NO_VERDICT
    overrules = tuple(filter(None, (each.field(OVERRULE) for each in receipts)))
    return Standing(state, newest, still_open, len(receipts) - len(overrules), overrules)
