"""The gate on a push: fresh proof and a review of the content that goes out, and no secret."""

from __future__ import annotations

import os
from collections.abc import Iterator

from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.gates import IN_HOOK, leaks
from builder_core.record import proof, standing
from builder_core.record.line import Line
from builder_core.record.tree import Tree, digest
from builder_core.system import git, repository

_SECONDS = 60


class _Committed(Tree):
    """The tree that a clean checkout of a commit has."""

    def __init__(self, folder: str, commit: str) -> None:
        self._folder, self.head = folder, commit
        self.dirty = {}

    def fingerprint(self) -> str:
        rows = []
        words = ("ls-tree", "-r", "-z", "--full-tree", self.head)
        listing = git.output(self._folder, *words, seconds=_SECONDS)
        for row in listing.split("\0")[:-1]:
            about, _, path = row.partition("\t")
            mode, kind, id = about.split()
            if kind == "commit":  # a submodule counts by its content, if it is checked out
                inner = os.path.join(self._folder, path)
                if not os.path.exists(os.path.join(inner, ".git")):
                    continue
                id = _Committed(inner, id).fingerprint() if git.commit(inner, id) else id
            rows.append(f"H {mode} {id} 0\t{path}")
        return digest(list(map(os.fsencode, rows)))


def _lacking(folder: str, project: Project, tree: Tree) -> list[str]:
    found = proof.Proof(Line(folder), _SECONDS, tree)
    passed = [c for c in found.checks if c.state == proof.FRESH]
    fresh = {c.receipt.data["key"] for c in passed if c.receipt and not c.is_part}
    required = project.checks()
    if not required:
        return [] if found.has_pass else ["any check"]
    return [name for name, command in required.items() if proof.key(command) not in fresh]


def _unreviewed(folder: str, ref: str, commit: str) -> str | None:
    """A commit that a remote's default branch already has brings nothing to review."""
    new = ("rev-list", "-1", commit, "--not", *standing.SHARED)
    if not git.output(folder, *new, **IN_HOOK):
        return None
    found = standing.of(folder, commit, outgoing=True)
    if found.is_passed:
        return None
    why = found.block() or (
        f"{found.summary()} On that branch, run `builder ticket review`. "
        "Outside a ticket, add `--base REF`."
    )
    return f"{ref}: commit {commit[:12]} has no passing review. {why}"


def _tip_problems(folder: str, ref: str, commit: str) -> Iterator[str | None]:
    is_head = commit == git.commit(folder, "HEAD", **IN_HOOK)
    projects = [Project(folder, commit), *([Project(folder)] if is_head else [])]
    if any(each.needs_proof() for each in projects):
        yield _unproved(folder, ref, commit, projects[0], is_head)
    if any(each.has_gate("review") for each in projects):
        yield _unreviewed(folder, ref, commit)


def _unproved(folder: str, ref: str, commit: str, project: Project, is_head: bool) -> str | None:
    lacking = _lacking(folder, project, _Committed(folder, commit))
    if not lacking:
        return None
    repo = repository.find(folder)
    prove = "`builder prove`" if project.checks() else "`builder prove -- COMMAND`"
    fix = f"Check out that commit, and run {prove}."
    if is_head and repo:
        tree = Tree(repo, _SECONDS, exact=True)
        if tree.dirty:
            fix = f"Commit, stash or ignore each file that `git status` lists. Then run {prove}."
        elif _lacking(folder, project, tree):
            fix = f"Run {prove}."
        else:  # a sparse checkout has only a part of the commit
            return None
    return f"{ref}: commit {commit[:12]} has no fresh proof of {', '.join(lacking)}. {fix}"


def problems(folder: str, remote: str, refs: str) -> list[str]:
    """`refs` is what git gives a pre-push hook."""
    commits: dict[str, str] = {}
    updates = []
    for line in filter(str.strip, refs.split("\n")):
        fields = line.strip().rsplit(" ", 3)
        if len(fields) != 4 or not (fields[1] + fields[3]).isalnum():
            raise BuilderError(
                "The input is not a list of refs.",
                "Give lines of the form LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID, as git does.",
                wrong_call=True,
            )
        _, id, ref, old = fields
        updates.append((id, old))
        commit = git.commit(folder, id, **IN_HOOK) if id.strip("0") else None
        unpushed = ("rev-list", "-1", id, "--not", f"--remotes={remote}")
        is_tag = ref.startswith("refs/tags/")
        if commit and (not is_tag or git.output(folder, *unpushed, **IN_HOOK)):
            commits.setdefault(commit, ref)
    found = (each for commit, ref in commits.items() for each in _tip_problems(folder, ref, commit))
    return [*leaks.problems(folder, remote, updates), *filter(None, found)]
