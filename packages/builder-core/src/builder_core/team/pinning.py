"""`builder team hold` and `release`: pin the pack to one revision, and let it follow again."""

from __future__ import annotations

import argparse
import os
import re
from contextlib import suppress

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.pack import pin, upkeep
from builder_core.pack.adoptions import COMMIT_ID
from builder_core.sync import places, transaction
from builder_core.sync.consumer import Consumer, repository_at
from builder_core.team import adopting
from builder_core.team.install import Installation


def _commit_id(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{7,40}", text.strip().lower()):
        raise argparse.ArgumentTypeError("give a commit id of the pack, not a branch or a tag")
    return text.strip().lower()


def configure_hold(parser: argparse.ArgumentParser) -> None:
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
        f"The pack is pinned at {revision}.\n"
        f"Commit {upkeep.HOLD} to pin each clone. Until then, it pins only this machine."
    )


def run_hold(options: argparse.Namespace) -> int:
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


def configure_release(parser: argparse.ArgumentParser) -> None:
    output.add_json(parser)


def run_release(options: argparse.Namespace) -> int:
    repo = repository_at(os.getcwd())
    with adopting.alone(repo):
        roots = pin.roots(repo)
        for root in roots:
            folder, name = os.path.split(upkeep.HOLD)
            os.unlink(os.path.join(root, places.real_name(root, folder), name))
            with suppress(OSError):  # it has other files
                os.rmdir(os.path.join(root, folder))
        if roots:
            upkeep.make_due(repo)
    said = (
        f"The pack is unpinned. If {upkeep.HOLD} was committed, commit its removal.\n"
        "`builder team install` takes the branch's tip now."
    )
    output.report(options, {"released": bool(roots)}, said if roots else "The pack is not pinned.")
    return 0
