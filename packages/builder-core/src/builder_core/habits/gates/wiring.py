"""How git finds builder's hook folder: one include at the end of the repository's config.

The person's own core.hooksPath stays where it is, so a hook manager can set it at any time. git
ignores an include whose file is not there, so a lost folder leaves git as it was.
"""

from __future__ import annotations

import os

from builder_core.basics.repository import Repository
from builder_core.habits.gates import script
from builder_core.habits.gates.asking import Git

ENTRY = "entry.config"
#: True for each repository. It gives the include a section of its own.
_KEY = "includeIf.gitdir:/.path"
_VALUE = f"{script.FOLDER}/{ENTRY}"


def folder(repo: Repository) -> str:
    return os.path.join(repo.common_folder, script.FOLDER)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def config_files(repo: Repository) -> dict[str, str]:
    """By name, with the entry last.

    Each worktree needs the full path, which a move breaks. After a move, a relative path serves
    the main checkout, until a hook there writes these files again.
    """
    place = "".join("\\" + c if c in "\\*?[" else c for c in repo.common_folder)
    conditions = (("**/.git", "moved"), (place, "placed"), (place + "/", "placed"))
    return {
        "moved.config": f"[core]\n\thooksPath = .git/{script.FOLDER}\n",
        "placed.config": f"[core]\n\thooksPath = {_quoted(folder(repo))}\n",
        ENTRY: "".join(
            f"[includeIf {_quoted('gitdir:' + pattern)}]\n\tpath = {name}.config\n"
            for pattern, name in conditions
        ),
    }


def hooks_path(repo: Repository) -> str:
    """The value that git uses in this worktree."""
    return Git(repo.root).found("config", "--get", "core.hooksPath").removesuffix("\n")


def earlier_folder(repo: Repository) -> str:
    """The folder that git would use without builder."""
    value = Git(repo.root).found(*script.EARLIER)
    if not value:
        return os.path.join(repo.common_folder, "hooks")
    return os.path.join(repo.root, value.removesuffix("\n") or os.devnull)


def _config(repo: Repository, *words: str) -> str:
    return Git(repo.root).found(
        "config", "--file", os.path.join(repo.common_folder, "config"), *words
    )


def is_included(repo: Repository) -> bool:
    return _VALUE in _config(repo, "--get-all", _KEY).split("\n")


def exclude(repo: Repository) -> None:
    if is_included(repo):
        _config(repo, "--unset-all", _KEY, f"^{_VALUE}$")


def include(repo: Repository) -> None:
    """Put the include last, so that it wins."""
    exclude(repo)
    _config(repo, "--add", _KEY, _VALUE)
