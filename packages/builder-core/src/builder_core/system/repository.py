"""Find the git repository around a folder from its files, with no git process."""

from __future__ import annotations

import os

from builder_core.system import files


class Repository:
    def __init__(self, root: str, git_folder: str) -> None:
        #: The top of this worktree.
        self.root = root
        self.git_folder = git_folder
        #: The git folder that all worktrees share.
        self.common_folder = _follow(git_folder, os.path.join(git_folder, "commondir"))

    @property
    def id(self) -> str:
        """The same for every worktree: the main checkout's path, or a bare repository's."""
        parent, name = os.path.split(self.common_folder)
        return parent if name == ".git" else self.common_folder

    def branch(self) -> str | None:
        """The branch that is checked out, or that a rebase is moving. None for a detached head."""
        for name in ("HEAD", "rebase-merge/head-name", "rebase-apply/head-name"):
            path = os.path.join(self.git_folder, name)
            ref = files.read(path).strip().removeprefix("ref: ") if os.path.isfile(path) else ""
            if ref == "refs/heads/.invalid":  # the reftable format keeps HEAD in no plain file
                from builder_core.system import git

                ref = git.run(self.root, "symbolic-ref", "--quiet", "HEAD").out.strip()
            if ref.startswith("refs/heads/"):
                return ref.removeprefix("refs/heads/")
        return None


def _follow(base: str, pointer: str) -> str:
    if not os.path.isfile(pointer):
        return base
    target = files.read(pointer).rstrip("\n").removeprefix("gitdir: ")
    return os.path.realpath(os.path.join(base, target))


def find(folder: str) -> Repository | None:
    root = os.path.realpath(folder)
    while True:
        mark = os.path.join(root, ".git")
        if os.path.isfile(mark):
            return Repository(root, _follow(root, mark))
        # A sandbox can mount an empty .git folder where there is no repository.
        if os.path.isfile(os.path.join(mark, "HEAD")):
            return Repository(root, os.path.realpath(mark))
        if root == os.path.dirname(root):
            return None
        root = os.path.dirname(root)


def repository_of(folder: str | None) -> str | None:
    found = find(folder) if folder else None
    return found.id if found else None


def project_root(folder: str) -> str:
    """The top of the worktree, or the folder itself outside a repository."""
    found = find(folder)
    return found.root if found else os.path.realpath(folder)
