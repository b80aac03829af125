"""Make a decision's links: those that somebody names, and those to what the work changed."""

from __future__ import annotations

import hashlib
import os
import stat
import time

from builder_core.errors import BuilderError
from builder_core.record import blobs
from builder_core.record.weakened import base
from builder_core.record.work import Work
from builder_core.system import git
from builder_core.system.filters import Filters
from builder_core.system.repository import Repository
from builder_core.why import history, shared
from builder_core.why.decision import Link
from builder_core.why.place import split

#: A decision that is about each file of a large change tells nothing about any of them.
MOST = 40
_SECONDS = 20
_MOST_BYTES = 10_000_000


def anchor(line: str) -> str:
    """It stays the same when only spaces change. An empty line has none."""
    bare = "".join(line.split())
    return hashlib.sha256(bare.encode("utf-8", "replace")).hexdigest()[:12] if bare else ""


def _lines(repo: Repository, path: str) -> list[str]:
    """Empty for all but a text file."""
    place = os.path.join(repo.root, path)
    try:
        info = os.lstat(place)
        if not stat.S_ISREG(info.st_mode) or info.st_size > _MOST_BYTES:
            return []
        with open(place, "rb") as file:
            text = file.read().decode("utf-8-sig", "replace")
    except OSError:
        return []
    return text.removesuffix("\n").split("\n") if text and "\0" not in text else []


def placed(repo: Repository, path: str, links: list[Link]) -> list[Link]:
    """Each with the line that has its text now. If no line has, the link is to the whole file."""
    numbers: dict[str, list[int]] = {}
    if any(link.anchor for link in links):
        for number, line in enumerate(_lines(repo, path), 1):
            numbers.setdefault(anchor(line), []).append(number)

    def nearest(link: Link) -> int | None:
        found = numbers.get(link.anchor, ())
        return min(found, key=lambda number: abs(number - (link.line or 0)), default=None)

    return [link._replace(line=nearest(link)) if link.anchor else link for link in links]


def contents(repo: Repository, paths: list[str]) -> dict[str, str]:
    """The content id of each path that is a file. An empty file is like any other, so has none."""
    stats = {}
    for path in paths:
        place = os.path.join(repo.root, path)
        if os.path.isfile(place) and os.access(place, os.R_OK) and os.path.getsize(place):
            stats[path] = os.lstat(place)
    return blobs.blob_ids(repo, stats, time.monotonic() + _SECONDS)


def _refusal(cause: str, fix: str) -> BuilderError:
    return BuilderError(f"Nothing is recorded: {cause}.", fix, wrong_call=True)


def named(repo: Repository, cwd: str, text: str) -> Link:
    """From PATH or PATH:LINE. The file can be one that is still to write, or one that is gone."""
    name, line = split(text, lambda name: os.path.lexists(os.path.join(cwd, name)))
    path = os.path.relpath(os.path.realpath(os.path.join(cwd, name)), repo.root)
    if not name.strip() or path.split(os.sep)[0] in ("..", ".git"):
        raise _refusal(f"{name!r} is no path in this repository", "Name one of its files.")
    if line is not None and not os.path.exists(os.path.join(repo.root, path)):
        raise _refusal(f"{name!r} does not exist", "Correct the path, or leave the line out.")
    link = Link(path, blob=contents(repo, [path]).get(path, ""))
    if line is None:
        return link
    lines = _lines(repo, path)
    if not 1 <= line <= len(lines):
        has = f"has {len(lines)} lines" if lines else "has no lines of text"
        raise _refusal(f"{name!r} {has}", "Correct the line, or leave it out.")
    return link._replace(line=line, anchor=anchor(lines[line - 1]))


def without_records(repo: Repository, paths: list[str]) -> list[str]:
    """A decision is not about the file of another."""
    folder = shared.folder(repo)
    return [p for p in paths if not (folder and p.startswith(f"{folder}/") and p.endswith(".md"))]


def uncommitted(repo: Repository, since: float = 0) -> list[Link]:
    """The files that differ from the last commit and were written since then, the latest first."""
    asked = (*Filters(repo.root).off(), "status", "--porcelain", "-z", "--no-renames", "-uall")
    rows = git.output(repo.root, *asked, "--ignore-submodules", seconds=_SECONDS).split("\0")
    written = {}
    for path in without_records(repo, [row[3:] for row in rows if row]):
        place = os.path.join(repo.root, path)
        if os.path.isfile(place) and (when := os.lstat(place).st_ctime) >= since:
            written[path] = when
    paths = sorted(written, key=lambda path: -written[path])[:MOST]
    ids = contents(repo, paths)
    return [Link(path, inferred=True, blob=ids.get(path, "")) for path in paths]


def committed(repo: Repository, *commits: str) -> list[Link]:
    """The files that those commits write. Each has the first commit that git lists with it."""
    found: dict[str, Link] = {}
    listed = git.run(repo.root, *history.LOG, "--no-merges", *commits, "--", seconds=_SECONDS)
    for change in history.changes(listed.out):
        link = Link(change.path, commit=change.commit, inferred=True, blob=change.blob)
        found.setdefault(change.path, link)
    return [found[path] for path in without_records(repo, list(found)) if found[path].blob][:MOST]


def inferred(repo: Repository, work: Work, head: str) -> list[Link]:
    """To the files that the work has changed so far."""
    found = {link.path: link for link in uncommitted(repo)}
    if head:
        since = f"--max-age={int(time.time()) - 24 * 3600}"
        for link in committed(repo, since, f"{base.of(work, repo.root, head)}..{head}"):
            found.setdefault(link.path, link)
    return list(found.values())[:MOST]
