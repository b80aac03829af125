"""The decisions that a team keeps in git, in the folder that builder.json names."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterator
from typing import Any

from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.system import cache, files, git
from builder_core.system.repository import Repository
from builder_core.text.quoting import quoted
from builder_core.why import carried, decision_file
from builder_core.why.decision import Decision, Link

_GROUP = "decision-files"
_MAX_BYTES = 256 * 1024
_LINKS = Decision._fields.index("links")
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


def _row(root: str, file: str, info: os.stat_result, known: list[Any] | None) -> list[Any]:
    """A file's stamp, and its decision's fields or the cause that it has none."""
    stamp = f"{info.st_ino} {info.st_size} {info.st_ctime_ns}"
    if known and known[0] == stamp:
        return known
    try:
        return [stamp, _parsed(root, file, info)]
    except ValueError as error:
        return [stamp, str(error)]


def read(repo: Repository) -> tuple[list[Decision], list[str]]:
    """The decisions, newest first, and a message for each file that gives none."""
    try:
        place = folder(repo)
    except BuilderError as error:
        return [], [str(error)]
    if place is None:
        return [], []
    # Another release can read a file in another way.
    key = decision_file.own_id(f"{repo.root}/{place} {os.path.getmtime(decision_file.__file__)}")
    known = cache.load(_GROUP, key)
    earlier = known.get("files", {})
    rows = {
        file: _row(repo.root, file, info, earlier.get(file))
        for file, info in sorted(_entries(repo.root, place))
    }
    found: dict[str, Decision] = {}
    problems = []
    for file, (_, fields) in rows.items():
        if isinstance(fields, str):
            problems.append(f"{quoted(file)} {fields}, so builder skips it. Correct that file.")
            continue
        # A person can start from a copy of another file.
        id = decision_file.own_id(file) if fields[0] in found else fields[0]
        links = tuple(map(Link._make, fields[_LINKS]))
        found[id] = Decision._make((id, *fields[1:_LINKS], links, *fields[_LINKS + 1 :]))
    commits = known.get("commits", {})
    if waiting := list(filter(carried.is_open, found.values())):
        try:
            commits = carried.refreshed(repo, place, commits)
        except BuilderError as error:
            problems.append(str(error))
        found.update({each.id: carried.linked(each, commits) for each in waiting})
    if (now := {"files": rows, "commits": commits}) != known:
        cache.put(_GROUP, key, json.dumps(now), keep=7 * cache.DAY)
    return sorted(found.values(), key=lambda each: -each.at), problems


def add_links(repo: Repository, decision: Decision, links: list[Link]) -> None:
    """Put later links in a decision's file, unless git has that file or a person changed it."""
    try:
        file = f"{folder(repo)}/{decision_file.name(decision)}"
        written = _parsed(repo.root, file, os.lstat(os.path.join(repo.root, file)))
        if files.read(os.path.join(repo.root, file)) != decision_file.render(written):
            return
        if not git.output(repo.root, "ls-files", "--", f":(literal){file}"):
            own = {link.path for link in written.links}
            new = tuple(link for link in links if link.path not in own)
            write(repo, written._replace(links=written.links + new))
    except (BuilderError, OSError, ValueError):
        pass  # the ledger has the links, and `read` names a bad file
