"""Write all the files of a plan, or none.

The old files go to a backup, and then a journal names them. While the journal exists, the run is
not complete, and `restore` puts them back.
"""

from __future__ import annotations

import json
import os
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from builder_core.errors import BuilderError
from builder_core.sync import lock, places
from builder_core.sync.places import Content
from builder_core.sync.plan import Plan
from builder_core.system import files, locks

BACKUPS = f"{lock.LOCAL_FOLDER}/backups"
#: A backup that holds a hand edit moves here, and only the person deletes it.
HAND_EDITS = f"{lock.LOCAL_FOLDER}/hand-edits"
JOURNAL = f"{lock.LOCAL_FOLDER}/journal.json"
_KEPT_BACKUPS = 10


def _draft(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".{os.path.basename(path)}.builder-draft")


def put(root: str, name: str, content: Content, mode: int | None = None) -> None:
    path = os.path.join(root, name)
    facts = os.stat(path) if os.path.exists(path) else None
    if facts and facts.st_nlink > 1:  # a new file would part the hard link
        with open(path, "wb") as file:
            file.write(content.raw())
        return
    if facts and mode is None:
        mode = stat.S_IMODE(facts.st_mode) | (0o111 if content.is_executable else 0)
        mode = stat.S_IMODE(facts.st_mode) if facts.st_mode & stat.S_IXUSR else mode
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.remove(_draft(path))
    new_mode = mode if mode is not None else 0o777 if content.is_executable else 0o666
    try:
        files.replace(path, content.raw(), new_mode, draft=_draft(path), umask=mode is None)
    except OSError as error:
        error.filename = os.path.dirname(path)  # the person knows no draft
        raise


def _delete(root: str, name: str, kept: Collection[str]) -> None:
    for path in (os.path.join(root, name), _draft(os.path.join(root, name))):
        if os.path.lexists(path):
            os.unlink(path)
    with suppress(OSError):  # the first folder that is not empty
        while (name := os.path.dirname(name)) and name not in kept:
            with suppress(FileNotFoundError):
                os.rmdir(os.path.join(root, name))


def _backups(root: str, folder: str = BACKUPS) -> list[int]:
    return sorted(int(n) for n in files.names(os.path.join(root, folder)) if n.isdecimal())


def _drop_backups(root: str, numbers: Collection[int], kept: Collection[str]) -> None:
    places.real_name(root, BACKUPS)  # it refuses a link out of the repository
    for number in numbers:
        shutil.rmtree(os.path.join(root, BACKUPS, str(number)), ignore_errors=True)
    with suppress(OSError):
        os.rmdir(os.path.join(root, BACKUPS))
    _delete(root, JOURNAL, kept)
    left = files.names(os.path.join(root, lock.LOCAL_FOLDER))
    if set(left) <= {".gitignore", _draft(".gitignore")}:
        _delete(root, f"{lock.LOCAL_FOLDER}/.gitignore", kept)


def was_interrupted(root: str) -> bool:
    return os.path.exists(os.path.join(root, JOURNAL))


def restore(root: str) -> None:
    """Undo a run that did not end. A file that the person has changed since stays."""
    try:
        journal = json.loads(places.text(root, places.real_name(root, JOURNAL)) or "")
        number, kept = int(journal["backup"]), list(journal["empty_folders"])
        rows = [(places.real_name(root, name), mode, new) for name, mode, new in journal["files"]]
    except (ValueError, LookupError, TypeError) as error:
        raise BuilderError(
            f"{JOURNAL} is damaged.", f"Take what you need from {BACKUPS}, then delete the journal."
        ) from error
    for name, mode, new in reversed(rows):
        path = os.path.join(root, name)
        old = places.read(root, places.real_name(root, f"{BACKUPS}/{number}/{name}"))
        now = places.read(root, name)
        is_torn = now is not None and os.stat(path).st_nlink > 1
        is_ours = is_torn or (lock.of_text(now.text) if now else None) == new
        if os.path.lexists(_draft(path)):
            os.unlink(_draft(path))
        if mode is None and (is_ours or now is None):
            _delete(root, name, kept)
        elif old and is_ours and (now is None or now.text != old.text):
            put(root, name, old, mode)
    files.remove(os.path.join(root, JOURNAL))
    _drop_backups(root, [number], kept)


@contextmanager
def repaired(root: str) -> Iterator[None]:
    """Alone in this worktree, with no part of an earlier run left in it."""
    with locks.held(root):
        if was_interrupted(root):
            restore(root)
        yield


def _begin(root: str, plan: Plan, number: int) -> None:
    put(root, places.real_name(root, f"{lock.LOCAL_FOLDER}/.gitignore"), Content("*\n"))
    rows = []
    for edit in plan.changes:
        mode = stat.S_IMODE(os.stat(os.path.join(root, edit.name)).st_mode) if edit.old else None
        if edit.old:
            put(root, places.real_name(root, f"{BACKUPS}/{number}/{edit.name}"), edit.old, 0o600)
        rows.append([edit.name, mode, lock.of_text(edit.new.text) if edit.new else None])
    journal = {"backup": number, "files": rows, "empty_folders": plan.empty_folders}
    put(root, places.real_name(root, JOURNAL), Content(json.dumps(journal)))


def _write(root: str, plan: Plan, number: int) -> None:
    kept = plan.empty_folders
    try:
        _begin(root, plan, number)
        for edit in plan.changes:
            if places.read(root, edit.name) != edit.old:
                raise BuilderError(f"{edit.name} changed during the run.", "Try again.")
            if edit.new:
                put(root, edit.name, edit.new)
            else:
                _delete(root, edit.name, kept)
        files.remove(os.path.join(root, JOURNAL))
    except BaseException:
        with suppress(OSError):  # the journal stays, for the next run
            if was_interrupted(root):
                restore(root)
            _drop_backups(root, [number], kept)
        raise


def apply(root: str, plan: Plan) -> str:
    """Returns the folder with the hand edits that the plan overwrote, if there are any."""
    number = max([0, *_backups(root), *_backups(root, HAND_EDITS)]) + 1
    if plan.changes:
        _write(root, plan, number)
    saved = f"{HAND_EDITS}/{number}" if any(d.state == "hand-edited" for d in plan.drifts) else ""
    if saved:
        os.renames(os.path.join(root, BACKUPS, str(number)), os.path.join(root, saved))
    old = _backups(root)[: None if plan.owns_nothing else -_KEPT_BACKUPS]
    _drop_backups(root, old, plan.empty_folders)
    return saved
