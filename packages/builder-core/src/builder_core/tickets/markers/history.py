"""The commits in base..head, read with one call. git answers for those outside the range."""

from __future__ import annotations

import re
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.system import git
from builder_core.text.quoting import one_line, quoted
from builder_core.tickets.commits import SECONDS, commit_of, is_ancestor

#: A commit's id in a field. The last form is a full id in a SHA-256 repository.
HEX = re.compile(r"\b(?:[0-9a-f]{7,40}|[0-9a-f]{64})\b")
_FORMAT = "--format=%H%x00%T%x00%P%x00%s%x00%b"
_UNSHALLOW = "Run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`."


class Commit(NamedTuple):
    id: str
    tree: str
    parents: list[str]
    subject: str
    body: str

    def is_marker(self, kind: str) -> bool:
        return self.subject.startswith(f"{kind}:")


def log(root: str, *words: str, paths: tuple[str, ...] = ()) -> list[Commit]:
    start = ("log", "-z", "--no-show-signature", "--encoding=UTF-8", _FORMAT)
    parts = iter(git.output(root, *start, *words, "--", *paths, seconds=SECONDS).split("\0"))
    return [
        Commit(id, tree, parents.split(), subject, body)
        for id, tree, parents, subject, body in zip(parts, parts, parts, parts, parts)
    ]


class History:
    def __init__(self, root: str, base: str, head: str) -> None:
        self.root = root
        self.base, self.head = self._end("base", base), self._end("head", head)
        self.head = self._merged_in() or self.head
        #: Newest first. No commit comes after its parent, whatever the dates say.
        self.commits = log(root, "--date-order", f"{self.base}..{self.head}")
        self._by_id = {commit.id: commit for commit in self.commits}
        self._by_start: dict[str, list[Commit]] = {}
        for commit in self.commits:
            self._by_start.setdefault(commit.id[:7], []).append(commit)
        if any(not commit.parents for commit in self.commits) and self._is_shallow():
            raise BuilderError("This shallow clone does not hold the whole range.", _UNSHALLOW)

    def _is_shallow(self) -> bool:
        found = git.run(self.root, "rev-parse", "--is-shallow-repository", seconds=SECONDS)
        if found.code != 0:
            raise BuilderError(
                f"git cannot read a repository here: {one_line(found.err).rstrip('.')}.",
                "Run the command in a clone, with git on PATH.",
                wrong_call=True,
            )
        return found.out.strip() == "true"

    def _end(self, role: str, name: str) -> str:
        if found := commit_of(self.root, name):
            return found
        cause = f"git knows no commit {quoted(name)} for the {role}"
        fix = "Give a branch, a tag or a commit id. Fetch it first if it is only on the remote."
        if name.startswith("-"):
            cause = f"The {role} {quoted(name)} starts with a dash"
        elif self._is_shallow():
            cause, fix = f"{cause}, and this is a shallow clone", _UNSHALLOW
        raise BuilderError(f"{cause}.", fix, wrong_call=True)

    def _merged_in(self) -> str | None:
        """A pull request's tip, if the head only merges that into the base, as it does in CI."""
        parents = log(self.root, "-1", self.head)[0].parents
        if [is_ancestor(self.root, each, self.base) for each in parents] != [True, False]:
            return None
        diff = ("diff-tree", "--cc", "--unified=0", "--find-renames", self.head)
        in_neither_parent = git.output(self.root, *diff, seconds=SECONDS)
        return None if re.search("^(@@@|Binary) ", in_neither_parent, re.M) else parents[1]

    def find(self, digits: str) -> Commit | None:
        """The commit whose id starts with these digits, in the range or outside it."""
        inside = [c for c in self._by_start.get(digits[:7], ()) if c.id.startswith(digits)]
        if len(inside) == 1:
            return inside[0]
        id = commit_of(self.root, digits)
        # A branch can have a name that looks like an id.
        return log(self.root, "-1", id)[0] if id and id.startswith(digits) else None

    def is_ancestor(self, older: Commit, newer: Commit) -> bool:
        seen, waiting = set(), [newer]
        while waiting:
            for parent in waiting.pop().parents:
                if parent == older.id:
                    return True
                if parent in self._by_id and parent not in seen:
                    seen.add(parent)
                    waiting.append(self._by_id[parent])
        return is_ancestor(self.root, older.id, newer.id)

    def changed_since(self, commit: Commit) -> list[str]:
        """The paths that differ at the head. A rename gives both of its paths."""
        if commit.tree == self._by_id[self.head].tree:
            return []
        diff = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none")
        names = git.output(self.root, *diff, commit.id, self.head, seconds=SECONDS)
        return [name for name in names.split("\0") if name]
