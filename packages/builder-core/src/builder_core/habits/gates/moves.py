"""The hooks that refuse nothing: they mend the gates, and follow a checkout, merge or rebase."""

from __future__ import annotations

import os

from builder_core.basics.repository import Repository
from builder_core.habits.gates import asking, script


def _is_settled(repo: Repository, hook: str, arguments: list[str]) -> bool:
    if hook == script.MEND:
        return True
    if hook == "post-checkout" and arguments[2:] == ["0"]:  # the checkout of a file
        return False
    # git runs this hook at the end of a rebase, before it deletes the rebase's folder.
    if hook == "post-rewrite" and arguments == ["rebase"]:
        return True
    folders = (os.path.join(repo.git_folder, name) for name in ("rebase-merge", "rebase-apply"))
    return not any(map(os.path.isdir, folders))


def handle(repo: Repository, hook: str, arguments: list[str]) -> None:
    if not _is_settled(repo, hook, arguments):
        return
    from builder_core.habits.gates import after_move, installation

    asking.leave_hook()
    for line in installation.repair(repo):
        print(f"builder: {line}")
    if hook in script.MOVES:
        after_move.run(repo)
