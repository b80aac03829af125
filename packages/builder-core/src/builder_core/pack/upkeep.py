"""The files that let a checkout see, with no slow import, whether the pack needs any work."""

from __future__ import annotations

import os
import time

from builder_core.system import files
from builder_core.system.repository import Repository
from builder_core.text import payload

HOLD = ".builder/hold"
LOG = "adoptions.jsonl"
_CHECKED, _NO_REFRESH = "checked", "no-refresh"
_UNTOLD, _TOLD = "failure", "failure-told"
_REFRESH_SECONDS = 3600


def path(repo: Repository, *inside: str) -> str:
    return os.path.join(repo.common_folder, "builder", "team", *inside)


def worktrees(repo: Repository) -> list[str]:
    """The top of each worktree, with this one first."""
    linked = os.path.join(repo.common_folder, "worktrees")
    folders = (os.path.join(linked, name) for name in files.names(linked))
    tops = (
        os.path.realpath(os.path.join(folder, files.read(f"{folder}/gitdir").rstrip("\n"), ".."))
        for folder in folders
        if os.path.isfile(f"{folder}/gitdir")
    )
    return list(dict.fromkeys([repo.root, repo.id, *tops]))


def is_refreshing(repo: Repository) -> bool:
    return not os.path.exists(path(repo, _NO_REFRESH))


def set_refreshing(repo: Repository, is_on: bool) -> None:
    if is_on:
        files.remove(path(repo, _NO_REFRESH))
    else:
        files.write(path(repo, _NO_REFRESH), "")


def _retracted(repo: Repository) -> str:
    return os.path.join(repo.git_folder, "builder", "team-retracted")


def is_retracted(repo: Repository) -> bool:
    """After `builder sync --remove`, only the person brings the pack back to that worktree."""
    return os.path.exists(_retracted(repo))


def set_retracted(repo: Repository, is_so: bool) -> None:
    if not is_so:
        files.remove(_retracted(repo))
    elif os.path.exists(path(repo, LOG)):
        files.write(_retracted(repo), "")


def note_check(repo: Repository) -> None:
    files.write(path(repo, _CHECKED), "")


def make_due(repo: Repository) -> None:
    files.remove(path(repo, _CHECKED))


def is_due(repo: Repository) -> bool:
    stamp = path(repo, _CHECKED)
    age = abs(time.time() - os.path.getmtime(stamp)) if os.path.exists(stamp) else _REFRESH_SECONDS
    return age >= _REFRESH_SECONDS and is_refreshing(repo)


def note_failure(repo: Repository, text: str) -> None:
    """Keep the cause of a failed refresh for the next checkout. The same cause is told once."""
    told = path(repo, _TOLD)
    if not text:
        files.remove(path(repo, _UNTOLD))
        files.remove(told)
    elif not os.path.isfile(told) or files.read(told) != text:
        files.write(path(repo, _UNTOLD), text)


def take_failure(repo: Repository) -> str:
    try:
        os.replace(path(repo, _UNTOLD), path(repo, _TOLD))
    except FileNotFoundError:
        return ""
    return files.read(path(repo, _TOLD))


def _facts(name: str) -> str:
    try:
        facts = os.stat(name)
    except OSError:
        return ""
    return f"{facts.st_size} {facts.st_mtime_ns} {facts.st_mode}"


def _stamp(repo: Repository) -> str:
    return os.path.join(repo.git_folder, "builder", "team-seen.json")


def note_seen(repo: Repository, names: list[str], warning: str) -> None:
    """While these files of the worktree stay as they are, only the warning is left to give."""
    watched = [os.path.join(repo.root, name) for name in names]
    watched += [path(repo, LOG), *(os.path.join(top, HOLD) for top in worktrees(repo))]
    seen = {"root": repo.root, "files": {name: _facts(name) for name in watched}}
    files.write(_stamp(repo), payload.dumps({**seen, "warning": warning}))


def standing_warning(repo: Repository) -> str | None:
    """None if something has changed since `note_seen`."""
    try:
        seen = payload.decode(os.fsencode(files.read(_stamp(repo))))
        is_same = all(_facts(name) == facts for name, facts in seen["files"].items())
    except (OSError, ValueError, LookupError, AttributeError):
        return None
    return payload.text(seen, "warning") if is_same and seen.get("root") == repo.root else None
