"""`builder ticket mark`: write an empty commit whose subject and fields say that a step ran."""

from __future__ import annotations

import argparse
import os

from builder_core.commands import output
from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.system import git
from builder_core.system.repository import Repository
from builder_core.text.marker_kinds import EVERY, SUPERSEDES, Kind
from builder_core.text.quoting import one_line, quoted
from builder_core.tickets import claims
from builder_core.tickets.commits import commit_of, is_ancestor, uncommitted
from builder_core.tickets.markers.fields import Fields, compose
from builder_core.tickets.markers.history import log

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
    text = compose(found, fields, body)
    if problems := list(Fields(found, text).problems()):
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
    signs = git.output(repo.root, "config", "--type=bool", "--default=false", "commit.gpgSign")
    sign = ["-S"] if signs.strip() == "true" else []
    words = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *sign, "-p", head)
    message = f"{subject}\n\n{body}".rstrip() + "\n"
    made = git.run(repo.root, *words, f"{head}^{{tree}}", stdin=message, seconds=120, asks=True)
    commit = made.out.strip()
    if made.code == 0:
        # With the old value, git refuses if HEAD has moved since. This is the only visible change.
        move = ["update-ref", "-m", f"commit: {subject}", "HEAD", commit, head]
        made = git.run(repo.root, *move, seconds=120, asks=True)
    if made.code != 0:
        raise BuilderError(
            f"git could not make the marker: {one_line(made.err[-300:]).rstrip('.')}.",
            "The branch has not changed. Correct that, then try again.",
        )
    return commit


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
    if paths := uncommitted(repo.root):
        raise BuilderError(
            f"The tree is not clean: {one_line(', '.join(paths))}.",
            "A marker covers only what is committed. Commit or remove those first.",
        )
    if supersedes:
        if kind.checked == EVERY and len(supersedes) > 1:
            cause = f"One {kind.name} marker can supersede only one other."
            raise BuilderError(cause, "Write one marker for each.", wrong_call=True)
        ids = (_target(repo.root, kind, target) for target in supersedes)
        fields = {**fields, SUPERSEDES: ", ".join(ids)}
    summary = summary or (f"ticket {ticket.id}" if ticket else "")
    return kind, write(repo.root, kind.name, summary, fields, body, parent=head)


def _target(root: str, kind: Kind, name: str) -> str:
    id = commit_of(root, name)
    if id and log(root, "-1", id)[0].is_marker(kind.name) and is_ancestor(root, id, "HEAD"):
        return id
    raise BuilderError(
        f"{quoted(name)} is no {kind.name} marker on this branch.",
        "`git log --oneline` shows the ids. A rebase changes them.",
        wrong_call=True,
    )


def _field(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("give NAME=VALUE, such as Verdict=PASS")
    return name.strip(), value


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", metavar="KIND", help="simplify, rin, qa or a project's own kind")
    parser.add_argument(
        "--pass",
        dest="fields",
        metavar="NAME",
        action="append",
        type=lambda name: ("Pass", name),
        help="the skill that made the pass; the reason for a degraded run can follow it",
    )
    parser.add_argument(
        "--field",
        dest="fields",
        metavar="NAME=VALUE",
        action="append",
        type=_field,
        help="a field of the kind, such as Verdict=PASS",
    )
    parser.add_argument(
        "--supersedes", metavar="COMMIT", action="append", help="retract an earlier marker"
    )
    parser.add_argument("--summary", metavar="TEXT", default="", help="the rest of the subject")
    parser.add_argument("--body", metavar="TEXT", default="", help="text below the fields")
    output.add_json(parser)


def run(options: argparse.Namespace) -> int:
    given = options.fields or []
    if len(dict(given)) < len(given):
        raise BuilderError("A field is given twice.", "Give each one once.", wrong_call=True)
    said = (options.kind, options.summary, dict(given), options.body, options.supersedes or [])
    kind, commit = mark(os.getcwd(), *said)
    output.report(options, {"kind": kind.name, "commit": commit}, f"{kind.name} {commit[:12]}")
    return 0
