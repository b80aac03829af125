"""Make a save, and find what it holds that is now lost.

Content goes to the store first, and the save's own file last. So a save is whole, or is not there.
"""

from __future__ import annotations

import os
import stat
import time

from builder_core.errors import BuilderError
from builder_core.system import deadline, files, locks
from builder_core.text.quoting import quoted
from builder_core.undo import blobs, catalog, disk, limits, prune
from builder_core.undo.model import CALL, TURN, UNDO, Entry, Save, Wanted

#: The person waits for a turn's save. What it has no time for, the next turn's save takes.
_SECONDS = {TURN: 2, UNDO: 600}
_CALL_SECONDS = 12
_COMMAND_LENGTH = 2000


class _Plan:
    """What fits in one save. One that can be partial notes what it leaves out; another raises."""

    def __init__(self, wanted: Wanted, reason: str) -> None:
        self.limits = limits.read()
        self.skipped: list[str] = []
        self.found: list[tuple[str, os.stat_result]] = []
        self._is_partial = reason == TURN
        self._size = 0
        self._end = time.monotonic() + deadline.left(_SECONDS.get(reason, _CALL_SECONDS))
        found: list[tuple[str, os.stat_result]] = []
        for path, status in disk.walk(wanted, self.leave_out):
            if len(found) >= self.limits.files:
                cause = f"The save has more than {self.limits.files:,} files."
                self.leave_out(path, limits.passed(cause, "save_files"))
                break
            found.append((path, status))
        # Small files are first: they are the most likely to be a person's own work.
        for path, status in sorted(found, key=lambda pair: pair[1].st_size):
            if self.admits(path, status.st_size if stat.S_ISREG(status.st_mode) else 0):
                self.found.append((path, status))

    def leave_out(self, path: str, error: BuilderError) -> None:
        if not self._is_partial:
            raise error
        self.skipped.append(path)

    def admits(self, path: str, size: int) -> bool:
        if size > self.limits.file:
            cause = f"{quoted(path)} has {limits.shown(size)}, and the limit for a file is"
            error = limits.passed(f"{cause} {limits.shown(self.limits.file)}.", "file_mb")
        elif self._size + size > self.limits.save:
            cause = f"The save is larger than its limit of {limits.shown(self.limits.save)}."
            error = limits.passed(cause, self.limits.save_key)
        else:
            self._size += size
            return True
        self.leave_out(path, error)
        return False

    def seconds(self) -> float:
        return max(self._end - time.monotonic(), 0)


def check(wanted: Wanted) -> None:
    """Raise as `make` does for files that are past a limit. It reads no file and writes nothing."""
    _Plan(wanted, CALL)


def _copy(
    root: str, wanted: Wanted, plan: _Plan, reader: disk.Reader, writer: blobs.Writer
) -> list[Entry]:
    entries = []
    for path, status in plan.found:
        try:
            if not plan.seconds() and not reader.known(path, status):
                raise BuilderError("The save did not end in time.", "Delete fewer files at once.")
            if entry := reader.entry(path, status, writer, plan.limits.file):
                entries.append(entry)
        except BuilderError as error:
            plan.leave_out(path, error)
    entries.sort(key=lambda entry: entry.path)
    if wanted.refs or wanted.staged:
        from builder_core.undo import history

        for entry, raw in history.contents(root, wanted):
            if plan.admits(entry.path, len(raw)):
                entry.size, entry.blob = len(raw), writer.put(raw)
                entries.append(entry)
    return entries


def _store(save: Save, wanted: Wanted, plan: _Plan) -> Save:
    reader, writer = disk.Reader(save.root), blobs.Writer()
    try:
        save.entries = _copy(save.root, wanted, plan, reader, writer)
        if not save.entries:
            return save
        save.time = time.time()
        last = next(catalog.each(save.root), None)
        if last and {**vars(last), "id": "", "time": save.time} == vars(save):
            catalog.renew(last, save.time)
            save, own_size = last, 0
        else:
            save.id = os.urandom(4).hex()
            own_size = catalog.write(save)
    except (OSError, BuilderError):
        writer.take_back()
        raise
    try:
        # A restore still needs the save that it reads from, which can be the oldest.
        prune.after_save(
            save.id, writer.size + own_size, plan.limits, may_sweep=save.reason != UNDO
        )
        reader.remember(save.entries)
    except OSError:  # the save is whole, and a later one does this work
        pass
    return save


def make(
    root: str,
    wanted: Wanted,
    *,
    harness: str = "",
    session: str = "",
    command: str = "",
    reason: str = CALL,
) -> Save:
    """Save all that is wanted, or raise BuilderError. Only a TURN's save can leave files out.

    With nothing to keep, the save has no entries and no id, and is not stored. A save that repeats
    the root's newest one keeps that id, and gets the new time.
    """
    plan = _Plan(wanted, reason)
    about = (os.path.realpath(root), harness, session, command[:_COMMAND_LENGTH], reason)
    save = Save("", time.time(), *about, [], plan.skipped)
    if not (plan.found or wanted.refs or wanted.staged):
        if reason == TURN:
            prune.when_idle(plan.limits)
        return save
    try:
        files.make_private_folder(blobs.store())
        with locks.held(blobs.store(), seconds=plan.seconds()):
            return _store(save, wanted, plan)
    except TimeoutError as error:
        raise BuilderError("Another save did not end in time.", "Try again.") from error
    except OSError as error:
        raise BuilderError(
            f"The save to {blobs.store()} failed: {error.strerror}.",
            "Make sure that builder can write there, and that the disk has room.",
        ) from error


def lost(save: Save) -> list[Entry]:
    """The entries whose content is now gone or different. It writes nothing."""
    reader = disk.Reader(save.root)
    found = [entry for entry in save.entries if not entry.repository and reader.is_lost(entry)]
    if in_git := [entry for entry in save.entries if entry.repository]:
        from builder_core.undo import history

        found += history.lost(in_git)
    return found
