"""A marker that the writer asks for, and what must hold first."""

from __future__ import annotations

from builder_core.basics import git
from builder_core.basics.errors import BuilderError
from builder_core.basics.marker_kinds import EVERY, SUPERSEDES, Kind
from builder_core.basics.project import Project
from builder_core.basics.quoting import one_line, quoted
from builder_core.habits.tickets import claims, markers
from builder_core.habits.tickets.marker_history import SECONDS, commit_of, log


def mark(
    cwd: str, name: str, summary: str, fields: dict[str, str], body: str, supersedes: list[str]
) -> tuple[Kind, str]:
    """The marker's kind and its id."""
    repo = claims.repository_at(cwd)
    kind = Project(repo.root).markers().kind(name)
    if kind.is_receipt:
        raise BuilderError(
            f"{kind.name} is the receipt of a review, and only a review writes one.",
            "Run `builder ticket review`.",
            wrong_call=True,
        )
    if unknown := [field for field in fields if field not in kind.fields]:
        raise BuilderError(
            f"{kind.name} takes no field {quoted(unknown[0])}.",
            f"Its fields are: {', '.join(kind.fields) or 'none'}. To retract, use --supersedes.",
            wrong_call=True,
        )
    ticket = claims.of_worktree(repo)
    if ticket and repo.branch() != ticket.branch:
        cause = f"The worktree of ticket {ticket.id} is not on its branch."
        raise BuilderError(cause, f"Run `git switch {ticket.branch}`.")
    head = commit_of(repo.root, "HEAD")
    _need_clean_tree(repo.root)
    if supersedes:
        if kind.checked == EVERY and len(supersedes) > 1:
            cause = f"One {kind.name} marker can supersede only one other."
            raise BuilderError(cause, "Write one marker for each.", wrong_call=True)
        ids = (_target(repo.root, kind, target) for target in supersedes)
        fields = {**fields, SUPERSEDES: ", ".join(ids)}
    summary = summary or (f"ticket {ticket.id}" if ticket else "")
    return kind, markers.write(repo.root, kind.name, summary, fields, body, parent=head)


def _need_clean_tree(root: str) -> None:
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")
    paths = [row[3:] for row in git.output(root, *status, seconds=SECONDS).split("\0") if row]
    if paths:
        raise BuilderError(
            f"The tree is not clean: {one_line(', '.join(paths))}.",
            "A marker covers only what is committed. Commit or remove those first.",
        )


def _target(root: str, kind: Kind, name: str) -> str:
    id = commit_of(root, name)
    if (
        id
        and log(root, "-1", id)[0].is_marker(kind.name)
        and git.run(root, "merge-base", "--is-ancestor", id, "HEAD", seconds=SECONDS).code == 0
    ):
        return id
    raise BuilderError(
        f"{quoted(name)} is no {kind.name} marker on this branch.",
        "`git log --oneline` shows the ids. A rebase changes them.",
        wrong_call=True,
    )
