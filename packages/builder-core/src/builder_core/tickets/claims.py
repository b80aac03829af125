"""The claims of a repository: one JSON file for each ticket, in the shared git folder.

They are files because the guard reads them on each edit, and it can open no database.
"""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.system import files, repository
from builder_core.system.repository import Repository
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STARTING, OPEN, HANDED_BACK = "starting", "open", "handed back"


def folder(repo: Repository) -> str:
    return os.path.join(repo.common_folder, "builder", "tickets")


class Ticket:
    """`fields` is the whole file. A save keeps each key that this version does not know."""

    def __init__(self, repo: Repository, path: str, fields: dict[str, Any]) -> None:
        self.repo, self.path, self.fields = repo, path, fields
        self.id = payload.text(fields, "id")
        self.branch = payload.text(fields, "branch")
        #: Its real path.
        self.worktree = payload.text(fields, "worktree")
        #: The base as the person named it, and the exact commit that it was then.
        self.base_ref = payload.text(fields, "base_ref")
        self.base = payload.text(fields, "base")
        self.criteria = [str(each) for each in fields.get("criteria") or ()]
        self.state = payload.text(fields, "state")

    def save(self, **changes: object) -> Ticket:
        fields = {**self.fields, **changes}
        files.write(self.path, payload.dumps(fields) + "\n")
        return Ticket(self.repo, self.path, fields)

    @property
    def writer_path(self) -> str:
        return self.path.removesuffix(".json") + ".writer"

    def writer(self) -> tuple[str, str] | None:
        """The harness and the id of the agent session that last had the right to write."""
        text = files.read(self.writer_path) if os.path.isfile(self.writer_path) else ""
        harness, _, session = text.strip().partition(" ")
        return (harness, session) if session else None


def _read(repo: Repository, path: str) -> Ticket:
    fields = payload.decode(os.fsencode(files.read(path)))
    for key in ("id", "branch", "worktree", "base"):
        if not payload.text(fields, key):
            raise ValueError(f'it has no "{key}"')
    if not isinstance(fields.get("criteria") or [], list):
        raise ValueError('"criteria" is no list')
    return Ticket(repo, path, fields)


def every(repo: Repository) -> list[Ticket]:
    found = []
    for name in files.names(folder(repo)):
        path = os.path.join(folder(repo), name)
        try:
            if name.endswith(".json"):
                found.append(_read(repo, path))
        except FileNotFoundError:  # it has just been cleaned
            continue
        except ValueError as error:
            cause = f"The claim {path} is damaged: {error}."
            raise BuilderError(
                cause, "Correct it, or move it aside. The work is not in it."
            ) from error
    return found


def of_worktree(repo: Repository) -> Ticket | None:
    if repo.git_folder == repo.common_folder:  # the main checkout has no ticket
        return None
    return next((ticket for ticket in every(repo) if ticket.worktree == repo.root), None)


def repository_at(cwd: str) -> Repository:
    found = repository.find(cwd)
    if found is None:
        cause = "This folder is not in a git repository."
        raise BuilderError(cause, "Run the command in one.", wrong_call=True)
    return found


def find(cwd: str, id: str | None = None) -> Ticket:
    """The ticket with this id, or else the one whose worktree holds the folder."""
    repo = repository_at(cwd)
    found = next((t for t in every(repo) if t.id == id), None) if id else of_worktree(repo)
    if found:
        return found
    cause = f"This repository has no ticket {id!r}." if id else "This is no ticket's worktree."
    raise BuilderError(cause, "`builder ticket list` shows each ticket and its worktree.")


def need_git_write(repo: Repository, command: str) -> None:
    """Stop before the first change, in a sandbox that cannot write .git."""
    probe = os.path.join(repo.common_folder, f"builder-probe-{os.getpid()}")
    try:
        os.close(os.open(probe, os.O_CREAT | os.O_WRONLY, 0o600))
        os.unlink(probe)
    except OSError as error:
        raise BuilderError(
            f"`builder {command}` must write in {repo.common_folder}, which is read-only here.",
            "Nothing has changed. Ask the person to approve this one command outside the sandbox.",
        ) from error
