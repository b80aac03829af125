"""`builder ticket overrule`: the person accepts work that a review blocks, and says why."""

from __future__ import annotations

import argparse
import os

from builder_core.commands import keeping, output
from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.guards import permit
from builder_core.record import standing
from builder_core.system import git
from builder_core.text.marker_kinds import DELTA
from builder_core.tickets import claims, moved_base
from builder_core.tickets.markers import mark

_NO_DELTA = "none"


def _carried(root: str, block: standing.Receipt, head: str) -> dict[str, str]:
    """The fields of the blocking receipt, with the truth about what has changed since."""
    kept = (*Project(root).markers().kind(standing.KIND).fields, "Verdict", standing.SAME_VENDOR)
    fields = {name: block.field(name) for name in kept if block.field(name)}
    read = block.field("Reviewed")
    if read != block.parent:
        fields.update(Range=f"up to {block.parent}", Reviewed=block.parent)
        delta = f"the branch was rebased after the review of {read}"
    elif git.run(root, "diff", "--quiet", read, head, "--", seconds=60).code:
        delta = f"{read}..{head} changed after the review"
    else:
        return {**fields, DELTA: _NO_DELTA}
    return {**fields, "Tests": "NOT RUN (the code changed after the review)", DELTA: delta}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reason", type=keeping.stored_text, metavar="REASON", help="the report shows it"
    )
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    permit.require_person()
    repo = claims.repository_at(os.getcwd())
    ticket = claims.of_worktree(repo)
    base = moved_base.followed(ticket).base if ticket else ""
    head = git.commit(repo.root, "HEAD") or "HEAD"
    now = standing.of(repo.root, head, base, outgoing=True)
    if not now.open:
        raise BuilderError(
            f"No blocking review stands on this branch. {now.summary()}",
            "Run the command in the worktree whose review blocks.",
        )
    block = now.blocks[-1]
    fields = {**_carried(repo.root, block, head), standing.OVERRULE: options.reason}
    receipt = mark.write(repo.root, standing.KIND, "overruled by the person", fields, parent=head)
    said = f"The review {block.id[:12]} is overruled. Receipt: {receipt[:12]}"
    if fields[DELTA] != _NO_DELTA:
        said += "\nThat also accepts the changes since, which no reviewer has read."
    output.report(options, {"receipt": receipt, "overruled": block.id}, said)
    return 0
