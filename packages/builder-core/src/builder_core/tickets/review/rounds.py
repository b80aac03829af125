"""What follows a blocking review: when another can run, and what it is told of the earlier one."""

from __future__ import annotations

import glob
import os
import re

from builder_core.errors import BuilderError
from builder_core.guards import concern
from builder_core.guards.classifier.send import Send
from builder_core.record import standing
from builder_core.record.standing import MOST_ROUNDS, OVERRULE_COMMAND, Standing
from builder_core.system import files, git, notify
from builder_core.text.quoting import one_line
from builder_core.tickets.claims import Ticket


def _folder(ticket: Ticket) -> str:
    """In the shared git folder, so that no status shows a file and it outlasts the worktree."""
    return os.path.join(ticket.repo.common_folder, "builder", "reviews")


def keep(ticket: Ticket, head: str, number: int, findings: str) -> str:
    name = os.path.basename(ticket.path).removesuffix(".json")
    path = os.path.join(_folder(ticket), name, f"{number}-{head[:12]}.md")
    files.write(path, findings + "\n")
    return path


def findings(ticket: Ticket, now: Standing) -> str:
    """Those of the newest block, if this clone has them. The branch can have had another name."""
    for block in now.blocks[-1:]:
        name = f"{block.field('Pass')}-{block.field('Reviewed')[:12]}.md"
        if re.fullmatch(r"\d+-[0-9a-f]+\.md", name):
            found = glob.glob(os.path.join(glob.escape(_folder(ticket)), "*", name))
            return next(map(files.read, found), "")
    return ""


def extra(now: Standing) -> list[Send]:
    """What the guard holds for the person, before a review beyond the limit."""
    why = f"{now.rounds} reviews in a row are BLOCKING, and this runs another"
    return [Send(concern.WIDEN, "", why)] if now.rounds >= MOST_ROUNDS else []


def check(root: str, head: str, now: Standing, dispute: str | None) -> None:
    """Refuse a review that would only ask the same question again."""
    if dispute and not now.open:
        cause = "No blocking review stands, so there is nothing to dispute."
        raise BuilderError(cause, "Run the review without --dispute.", wrong_call=True)
    if dispute and now.dispute:
        raise BuilderError(
            "The writer has one dispute, and the reviewer already gets it.",
            "Run the review without --dispute, or take it to the person.",
        )
    tree = git.output(root, "rev-parse", f"{head}^{{tree}}").strip()
    if not dispute and any(each.tree_below == tree for each in now.blocks):
        argue = "" if now.dispute else " If a finding is wrong, say why with --dispute TEXT."
        raise BuilderError(
            "A review has blocked exactly this code.",
            f"Commit a fix first.{argue} The person can run `{OVERRULE_COMMAND}`.",
        )


def tell_person(ticket: Ticket, now: Standing) -> None:
    if now.rounds == MOST_ROUNDS and now.newest == now.blocks[-1]:
        project = os.path.basename(ticket.repo.id)
        text = f"[{project}] {ticket.id}: {now.rounds} reviews in a row block. You decide."
        notify.send(one_line(text), harness_has_a_tool=False)


def of(ticket: Ticket) -> Standing:
    return standing.of(ticket.worktree, "HEAD", ticket.base)
