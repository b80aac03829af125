"""The messages of a range of commits, and Conventional Commits on each subject."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from builder_core.basics import conventional, programs
from builder_core.basics.errors import BuilderError
from builder_core.basics.project import Project
from builder_core.tooling.validate.finding import Finding

_LOG = ("git", "log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %B")


class Message(NamedTuple):
    place: str
    text: str


def messages(root: Path, revisions: str | None) -> list[Message]:
    """With no range, all of HEAD's history that this clone has."""
    if revisions is None:
        # --ignore-missing gives an empty log before the first commit.
        log = programs.output([*_LOG, "--ignore-missing", "HEAD", "--"], cwd=str(root))
    else:
        result = programs.run([*_LOG, "--end-of-options", revisions, "--"], cwd=str(root))
        if result.returncode:
            raise BuilderError(
                f"git does not know the range `{revisions}`.",
                "Give two commits as A..B. In a shallow clone, run `git fetch --unshallow` first.",
                wrong_call=True,
            )
        log = result.stdout
    records = (record.partition(" ") for record in log.split("\0") if record)
    return [Message(f"commit {commit[:12]}", text) for commit, _, text in records]


def check(root: Path, found: list[Message]) -> Iterator[Finding]:
    markers = Project(str(root)).markers().kinds
    for place, text in found:
        if problem := conventional.problem(text, markers):
            cause, _, fix = problem.partition(". ")
            yield Finding(place, cause + ".", fix)
