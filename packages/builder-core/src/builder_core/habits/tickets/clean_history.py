"""The commits and the unfinished git operations that go with a ticket's branch and worktree."""

from __future__ import annotations

import os
from collections.abc import Iterator

from builder_core.basics import files
from builder_core.habits.tickets import clean_merged, start_worktree
from builder_core.habits.tickets.claims import Ticket
from builder_core.habits.tickets.clean_checkout import Checkout, Loss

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


def _heads(checkout: Checkout) -> Iterator[str]:
    """The head, and each commit that was made on a detached head and then left behind."""
    yield from checkout.ask("rev-list", "--ignore-missing", "-1", "HEAD", "--").split()
    path = os.path.join(checkout.git_folder, "logs", "HEAD")
    log = files.read(path).split("\n") if os.path.isfile(path) else []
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
        if alone and clean_merged.unmerged(ticket, head, onto):
            yield from (Loss("detached", line) for line in alone.splitlines())


def of_branch(ticket: Ticket, tip: str, onto: list[str]) -> Iterator[Loss]:
    yield from (Loss("unmerged", line) for line in clean_merged.unmerged(ticket, tip, onto))
    for path in start_worktree.checkouts(ticket):
        if path != ticket.worktree:
            yield Loss("checked out", f"{ticket.branch} in {path}")
