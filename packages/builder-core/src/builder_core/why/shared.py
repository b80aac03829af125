"""The decisions that a team keeps in git, in the folder that builder.json names."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator

from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.system import files
from builder_core.system.repository import Repository
from builder_core.text.quoting import quoted
from builder_core.why import decision_file
from builder_core.why.decision import Decision

_MAX_BYTES = 256 * 1024
_NO_RECORDS = ("readme.md", "index.md", "template.md", "adr-template.md")


def folder(repo: Repository) -> str | None:
    """From the top of the repository. None if the repository shares no decisions."""
    return Project(repo.root).decisions()


def write(repo: Repository, decision: Decision) -> str | None:
    """Return the file's path from the top of the repository, or None if there is no folder."""
    place = folder(repo)
    if place is None:
        return None
    file = f"{place}/{decision_file.name(decision)}"
    raw = decision_file.render(decision).encode("utf-8", "replace")
    try:
        os.makedirs(os.path.join(repo.root, place), exist_ok=True)
        files.replace(os.path.join(repo.root, file), raw, 0o666, umask=True)
    except OSError as error:
        raise BuilderError(
            f"builder cannot write {quoted(file)}: {error.strerror}.",
            'Make that folder writable, or correct "decisions" in builder.json.',
        ) from error
    return file


def _entries(root: str, place: str) -> Iterator[tuple[str, os.stat_result]]:
    for top, _, names in os.walk(os.path.join(root, place)):
        for name in names:
            if name.lower().endswith(".md") and name.lower() not in _NO_RECORDS:
                path = f"{top}/{name}"
                yield path[len(root) :].lstrip("/"), os.lstat(path)


def _parsed(root: str, file: str, info: os.stat_result) -> Decision:
    if not stat.S_ISREG(info.st_mode):
        raise ValueError("is a link or a special file")
    if info.st_size > _MAX_BYTES:
        raise ValueError(f"has over {_MAX_BYTES // 1024} KB")
    try:
        text = files.read(os.path.join(root, file))
    except OSError as error:
        raise ValueError(f"cannot be read ({error.strerror})") from error
    return decision_file.parse(text, file)


def read(repo: Repository) -> tuple[list[Decision], list[str]]:
    """The decisions, newest first, and a message for each file that gives none."""
    try:
        place = folder(repo)
    except BuilderError as error:
        return [], [str(error)]
    found: dict[str, Decision] = {}
    problems = []
    for file, info in sorted(_entries(repo.root, place)) if place else ():
        try:
            decision = _parsed(repo.root, file, info)
        except ValueError as error:
            problems.append(f"{quoted(file)} {error}, so builder skips it. Correct that file.")
            continue
        if decision.id in found:  # a person started from a copy of another file
            decision = decision._replace(id=decision_file.own_id(file))
        found[decision.id] = decision
    return sorted(found.values(), key=lambda each: -each.at), problems
