"""`builder team hold`"""

from __future__ import annotations

import argparse
import os
import re

from builder_core.basics.errors import BuilderError
from builder_core.commands import output
from builder_core.habits.team import upkeep
from builder_core.habits.team.adoptions import COMMIT_ID
from builder_core.tooling.sync import places, transaction
from builder_core.tooling.sync.consumer import Consumer, repository_at
from builder_core.tooling.team import adopting
from builder_core.tooling.team.install import Installation


def _commit_id(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{7,40}", text.strip().lower()):
        raise argparse.ArgumentTypeError("give a commit id of the pack, not a branch or a tag")
    return text.strip().lower()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "revision", nargs="?", type=_commit_id, help="install this one; default: the adopted one"
    )
    output.add_json(parser)


def _full_id(user: Consumer, given: str) -> str:
    found = given if COMMIT_ID.fullmatch(given) else user.store.commit(given)
    if found is None:
        raise BuilderError(f"{given} is no commit that builder has fetched.", "Give the full id.")
    return found


def _write(user: Consumer, revision: str) -> str:
    root = user.repo.root
    transaction.put(root, places.real_name(root, upkeep.HOLD), places.Content(f"{revision}\n"))
    return (
        f"The pack is held at {revision}.\n"
        f"Commit {upkeep.HOLD} to hold each clone. Until then, it holds this machine."
    )


def run(options: argparse.Namespace) -> int:
    repo = repository_at(os.getcwd())
    with adopting.alone(repo):
        user = adopting.consumer(repo)
        if options.revision:
            work, revision = Installation(repo), _full_id(user, options.revision)
            work.pack(user, revision)
            work.lines.append(_write(user, revision))
            return work.finish(options)
        last = adopting.in_force(user) or user.adoption(None)
        said = _write(user, last.revision)
        adopting.record(user, "hold", last.revision, last.approved)
    output.report(options, {"revision": last.revision}, said)
    return 0
