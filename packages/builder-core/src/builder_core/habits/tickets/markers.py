"""Write a marker: an empty commit whose subject and fields say that a step ran."""

from __future__ import annotations

import os

from builder_core.basics import git, programs
from builder_core.basics.errors import BuilderError
from builder_core.basics.project import Project
from builder_core.basics.quoting import one_line
from builder_core.basics.repository import Repository
from builder_core.habits.tickets import claims, marker_fields
from builder_core.habits.tickets.marker_history import commit_of

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


def write(
    root: str,
    kind: str,
    summary: str,
    fields: dict[str, str],
    body: str = "",
    *,
    parent: str | None = None,
) -> str:
    """Make the marker on HEAD, and return its id. With `parent`, HEAD must still be that commit."""
    repo = claims.repository_at(root)
    rules = Project(root).markers()
    found = rules.kind(kind)
    claims.need_git_write(repo, "ticket review" if found.is_receipt else "ticket mark")
    text = marker_fields.compose(found, fields, body)
    if problems := list(marker_fields.Fields(found, text).problems()):
        raise BuilderError(
            f"The {found.name} marker would not be valid: {'; '.join(problems)}.",
            f'Correct the fields. "markers" in {rules.source} can add accepted words.',
            wrong_call=True,
        )
    head = _settled_head(repo)
    if parent and commit_of(root, parent) != head:
        raise BuilderError(
            f"HEAD has moved from {one_line(parent)[:12]} to {head[:12]}, so no marker was made.",
            "Run the step again on the new commit.",
        )
    return _commit(repo, head, f"{found.name}: {one_line(summary) or 'done'}", text)


def _settled_head(repo: Repository) -> str:
    for name, action in _UNFINISHED.items():
        if os.path.exists(os.path.join(repo.git_folder, name)):
            raise BuilderError(f"A {action} is in progress.", "Finish it or abort it first.")
    head = commit_of(repo.root, "HEAD")
    if head is None:
        raise BuilderError("This branch has no commit to mark.", "Commit the work first.")
    return head


def _commit(repo: Repository, head: str, subject: str, body: str) -> str:
    # `git commit` would take the index, which a hook or another process can change.
    start = ["git", f"--git-dir={repo.git_folder}", "-c", "i18n.commitEncoding=UTF-8"]
    signs = git.output(repo.root, "config", "--type=bool", "--default=false", "commit.gpgSign")
    sign = ["-S"] if signs.strip() == "true" else []
    made = programs.run(
        [*start, "commit-tree", *sign, "-p", head, f"{head}^{{tree}}"],
        stdin=f"{subject}\n\n{body}".rstrip() + "\n",
        cwd=repo.root,
    )
    commit = made.stdout.strip()
    if made.returncode == 0:
        # With the old value, git refuses if HEAD has moved since. This is the only visible change.
        move = ["update-ref", "-m", f"commit: {subject}", "HEAD", commit, head]
        made = programs.run([*start, *move], cwd=repo.root)
    if made.returncode:
        raise BuilderError(
            f"git could not make the marker: {one_line(made.stderr[-300:]).rstrip('.')}.",
            "The branch has not changed. Correct that, then try again.",
        )
    return commit
