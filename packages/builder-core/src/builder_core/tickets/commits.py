"""The questions about commits that the ticket commands share."""

from __future__ import annotations

from builder_core.system import git

SECONDS = 60


def commit_of(root: str, name: str) -> str | None:
    """The full id of the one commit that a name means. For ^NAME, git itself prints ^ID."""
    return None if name.startswith(("-", "^")) else git.commit(root, name, seconds=SECONDS)


def is_ancestor(root: str, older: str, newer: str) -> bool:
    return git.run(root, "merge-base", "--is-ancestor", older, newer, seconds=SECONDS).code == 0


def uncommitted(root: str) -> list[str]:
    """Each path that differs from the head, also where a setting hides it from `git status`."""
    shown = ("--no-renames", "--untracked-files=normal", "--ignore-submodules=none")
    rows = git.output(root, "status", "--porcelain", "-z", *shown, seconds=SECONDS).split("\0")
    return [row[3:] for row in rows if row]
