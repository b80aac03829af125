"""What says that two folders hold one repository: its origin, or else its first commit."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.system import cache, files, git
from builder_core.system.repository import Repository

_MAX_HOPS = 4
_WALK_SECONDS = 2


def at(folder: str) -> Repository | None:
    """The repository that has this `Repository.id` now."""
    for inner in (os.path.join(folder, ".git"), folder):
        if all(os.path.isfile(os.path.join(inner, name)) for name in ("HEAD", "config")):
            return Repository(folder, inner)
    return None


def _url(repo: Repository) -> str:
    """That of the remote `origin`, or else of the first remote."""
    try:
        text = files.read(os.path.join(repo.common_folder, "config"))
    except OSError:
        return ""
    urls: dict[str, str] = {}
    section = ""
    for row in map(str.strip, text.split("\n")):
        key, _, value = row.partition("=")
        if row.startswith("["):
            section = row.partition("]")[0].lower()
        elif section.startswith("[remote ") and key.strip().lower() == "url":
            urls.setdefault(section, value.strip().strip('"'))
    return urls.get('[remote "origin"') or next(iter(urls.values()), "")


def address(repo: Repository) -> str:
    """Where the clones come from: `host/path` with no credential, or a folder on this machine.

    A repository with no remote is its own origin.
    """
    for _ in range(_MAX_HOPS):
        url = _url(repo).removeprefix("file://")
        if not url:
            break
        if ":" in url.partition("/")[0]:
            _, has_scheme, rest = url.rpartition("://")
            host, _, path = rest.partition("/" if has_scheme else ":")
            host = host.rpartition("@")[2].partition(":")[0]
            return f"{host}/{path.partition('?')[0].strip('/')}".lower().removesuffix(".git")
        folder = os.path.realpath(os.path.join(repo.root, url)).removesuffix("/.git")
        source = at(folder)
        if source is None:
            return folder
        repo = source
    return repo.root


def first_commit(repo: Repository) -> str:
    """Empty if there is none, or if git cannot tell in time. The walk is slow, so it is cached."""
    try:
        config = os.stat(os.path.join(repo.common_folder, "config"))
        key = f"{config.st_ino}-{config.st_mtime_ns}"
        known = cache.read("first-commits", key)
    except OSError:
        return ""
    if known is not None:
        return known
    words = ("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    try:
        first = git.run(repo.root, *words, seconds=_WALK_SECONDS).out.strip()
    except BuilderError:
        first = ""
    else:
        if not first:  # the next commit will be the first
            return ""
    cache.put("first-commits", key, first, keep=30 * cache.DAY)
    return first
