"""The gate on a commit message."""

from __future__ import annotations

import os

from builder_core.config import Project
from builder_core.gates import IN_HOOK
from builder_core.system import git
from builder_core.text import conventional

_SCISSORS = " ------------------------ >8 ------------------------"
_AUTO_MARKS = "#;@!$%^&|:"
_TO_SQUASH = ("fixup! ", "squash! ", "amend! ")


def as_committed(folder: str, text: str) -> str:
    """The message that git will keep. A comment becomes an empty line, so line numbers stay."""
    keys = r"^(core\.comment(char|string)|commit\.cleanup)$"
    mark, cleanup = "#", "default"
    rows = git.output(folder, "config", "-z", "--get-regexp", keys, fine=(0, 1), **IN_HOOK)
    for row in filter(None, rows.split("\0")):
        key, _, value = row.partition("\n")
        mark, cleanup = (mark, value) if key == "commit.cleanup" else (value, cleanup)
    lines = text.split("\n")
    if mark.lower() == "auto":  # git's own comments have a line with the mark alone
        mark = next((line for line in reversed(lines) if line in tuple(_AUTO_MARKS)), "\0")
    # git sets GIT_EDITOR to ":" when it starts no editor, and then it keeps each comment.
    is_edited = os.environ.get("GIT_EDITOR") != ":" or mark in lines
    if mark + _SCISSORS in lines:
        lines = lines[: lines.index(mark + _SCISSORS)]
    if cleanup == "strip" or (cleanup == "default" and is_edited):
        lines = ["" if line.startswith(mark) else line for line in lines]
    return "\n".join(lines)


def subject_problem(project: Project, text: str, *, is_local: bool) -> str | None:
    """A local commit can wait for a squash. git itself refuses an empty message."""
    if not project.has_conventional_commits():
        return None
    if is_local and (not text.strip() or text.lstrip().startswith(_TO_SQUASH)):
        return None
    return conventional.problem(text, project.markers().kinds)
