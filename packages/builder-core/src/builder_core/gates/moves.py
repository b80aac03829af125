"""The git hooks that refuse nothing: they mend the gates, and keep the team's pack current."""

from __future__ import annotations

import os

from builder_core.config import Project
from builder_core.gates import installation, script
from builder_core.pack import upkeep
from builder_core.system import git, process
from builder_core.system.repository import Repository
from builder_core.text.quoting import one_line

_REPAIR_SECONDS = 20


def keep_pack_current(repo: Repository) -> None:
    """git waits for this call, and for each child that keeps its standard output or error open."""
    if not Project(repo.root).has_team() or upkeep.is_retracted(repo):
        return
    if failure := upkeep.take_failure(repo):
        print(f"builder: {failure}")
    warning = upkeep.standing_warning(repo)
    if warning is None or upkeep.is_due(repo):
        warning = _refresh(repo, warning)
    if warning:
        print(f"builder: {warning}")


def _refresh(repo: Repository, warning: str | None) -> str:
    python = installation.python(repo)
    if python is None:
        return "The team's pack is not kept up to date. Run `builder team install`."
    command = [python, "-m", "builder_core", "team", "refresh", "--root", repo.root]
    # `-m` imports from the working folder, so that must hold no file of the repository.
    folder = os.path.dirname(python)
    if warning is None:
        result = process.run([*command, "--offline"], seconds=_REPAIR_SECONDS, cwd=folder)
        said = result.err[-600:].removeprefix("builder: ") if result.code else ""
        warning = one_line(said or result.out, 600)
    if upkeep.is_due(repo):
        upkeep.note_check(repo)
        process.Child(command, cwd=folder)
    return warning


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
    git.leave_hook()
    for line in installation.repair(repo):
        print(f"builder: {line}")
    if hook in script.MOVES:
        keep_pack_current(repo)
