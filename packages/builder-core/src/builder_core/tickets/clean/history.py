"""What a clean would lose in git's own folder: commits, and operations that are not finished."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.system import files, git
from builder_core.text.quoting import one_line
from builder_core.tickets import worktree
from builder_core.tickets.claims import Ticket
from builder_core.tickets.clean import merged
from builder_core.tickets.worktree import SECONDS

_OPERATIONS = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase or `git am`",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a series of picks or reverts",
    "BISECT_LOG": "a bisect",
}
_LEFT = "checkout: moving from "


class Loss(NamedTuple):
    kind: str
    what: str


class Checkout(NamedTuple):
    """git gets both folders by name, because the worktree or its .git file can be gone."""

    root: str
    git_folder: str

    def ask(self, *words: str) -> str:
        root = self.root if os.path.isdir(self.root) else self.git_folder
        places = (f"--git-dir={self.git_folder}", f"--work-tree={root}")
        result = git.run(root, *places, *words, seconds=SECONDS)
        # git only warns about a folder that it cannot read, and leaves it out.
        if result.code != 0 or "could not open directory" in result.err:
            raise BuilderError(
                f"`git {words[0]}` cannot read {self.root}: {one_line(result.err).rstrip('.')}.",
                "Nothing was removed. Correct that, then try again.",
            )
        return result.out

    def rows(self, command: str, *words: str) -> list[str]:
        return [row for row in self.ask(command, "-z", *words).split("\0") if row]


def _heads(checkout: Checkout) -> Iterator[str]:
    """The head, and each commit that was made on a detached head and then left behind."""
    head = checkout.ask("rev-list", "--ignore-missing", "-1", "HEAD", "--").split()
    yield from head
    path = os.path.join(checkout.git_folder, "logs", "HEAD")
    log = files.read(path).split("\n") if os.path.isfile(path) else []
    if head and os.path.isdir(os.path.join(checkout.git_folder, "reftable")):
        asked = ("log", "--walk-reflogs", "--no-show-signature", "--format=%H\t%gs", "HEAD", "--")
        moves = [row.partition("\t") for row in checkout.rows(*asked)][::-1]
        # As in the file, each entry starts with the commit that the head left.
        log = [f"{old[0]} \t{new[2]}" for old, new in zip(moves[:1] + moves, moves)]
    for before, entry in zip(log, log[1:]):
        commit = entry.partition(" ")[0]
        if f"\t{_LEFT}{commit} " in entry and f"\t{_LEFT}" not in before:
            yield commit


def of_worktree(ticket: Ticket, checkout: Checkout, onto: list[str]) -> Iterator[Loss]:
    for name, operation in _OPERATIONS.items():
        if os.path.exists(os.path.join(checkout.git_folder, name)):
            yield Loss("in progress", operation)
    named = ("--not", "--branches", "--tags", "--remotes", "--")
    for head in dict.fromkeys(_heads(checkout)):
        alone = checkout.ask("rev-list", "--oneline", "--ignore-missing", head, *named)
        if alone and merged.unmerged(ticket, head, onto):
            yield from (Loss("detached", line) for line in alone.splitlines())


def of_branch(ticket: Ticket, tip: str, onto: list[str]) -> Iterator[Loss]:
    yield from (Loss("unmerged", line) for line in merged.unmerged(ticket, tip, onto))
    for path in worktree.checkouts(ticket):
        if path != ticket.worktree:
            yield Loss("checked out", f"{ticket.branch} in {path}")
