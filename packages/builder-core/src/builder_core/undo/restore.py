"""Put saved entries back. It first saves what it overwrites, and never writes through a link."""

from __future__ import annotations

import os
import shutil
import stat
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.system import files, git
from builder_core.text.quoting import one_line
from builder_core.undo import blobs, catalog, choice, disk, history, save
from builder_core.undo.model import (
    BRANCH,
    FOLDER,
    LINK,
    STAGED,
    STASH,
    UNDO,
    Entry,
    Save,
    Staged,
    Wanted,
)

_GIT_SECONDS = 60


class Outcome(NamedTuple):
    restored: list[Entry]
    failed: list[tuple[Entry, str]]
    #: The id of the save that has what the restore overwrote, if it overwrote something.
    overwritten: str | None


class _RefusedError(Exception):
    """One entry cannot go back. The others still can."""


def _git(entry: Entry, *words: str, stdin: str = "") -> str:
    result = git.run(entry.repository, *words, stdin=stdin, seconds=_GIT_SECONDS)
    if result.code != 0:
        raise _RefusedError(one_line(result.err).rstrip("."))
    return result.out.strip()


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _in_index(entries: list[Entry]) -> list[Staged]:
    found = []
    for where in {entry.repository for entry in entries}:
        wanted = {entry.path for entry in entries if entry.repository == where}
        for row in filter(None, git.run(where, "ls-files", "--stage", "-z").out.split("\0")):
            about, _, name = row.partition("\t")
            mode, oid, _ = about.split()
            if (path := os.path.join(os.path.realpath(where), name)) in wanted:
                found.append(Staged(path, oid, int(mode, 8), where))
    return found


def _in_the_way(entries: list[Entry]) -> Wanted:
    present = [
        entry.path
        for entry in entries
        if not entry.repository
        and os.path.lexists(entry.path)
        and not choice.is_behind_link(entry.path)
        and not (entry.kind == FOLDER and _is_folder(entry.path))
    ]
    return Wanted(present, staged=_in_index([e for e in entries if e.kind == STAGED]))


def _has_all(held: Save, wanted: Wanted) -> bool:
    def unreadable(_: str, error: BuilderError) -> None:
        raise error

    same = set(held.entries) - set(choice.changes(held))
    on_disk = {entry.path for entry in same if not entry.repository}
    staged = {(entry.path, entry.target) for entry in same if entry.kind == STAGED}
    return all(path in on_disk for path, _ in disk.walk(wanted, unreadable)) and all(
        (each.path, each.oid) in staged for each in wanted.staged
    )


def save_first(
    chosen: Save, entries: list[Entry], *, harness: str = "", session: str = ""
) -> str | None:
    """Save what a restore of these entries overwrites, and give that save's id.

    A sandbox lets no command write to the store. So the hook calls this before the command does.
    """
    wanted = _in_the_way(entries)
    if not wanted:
        return None
    last = next(catalog.each(chosen.root), None)
    if last and last.reason == UNDO and _has_all(last, wanted):
        return last.id
    command = f"builder undo {chosen.id}"
    try:
        made = save.make(
            chosen.root, wanted, harness=harness, session=session, command=command, reason=UNDO
        )
    except BuilderError as error:
        in_sandbox = f"In a sandbox, run `{command}` as a call of its own, or outside the sandbox."
        raise BuilderError(
            f"Nothing is restored, because what it would overwrite is not saved. {error.cause}",
            error.fix if os.access(blobs.store(), os.W_OK) else f"{error.fix} {in_sandbox}",
        ) from error
    return made.id or None


def _put_on_disk(entry: Entry) -> None:
    path, parent = entry.path, os.path.dirname(entry.path)
    if choice.is_behind_link(path):
        raise _RefusedError("a folder above it is now a link. Move that link away")
    os.makedirs(parent, exist_ok=True)
    if entry.kind == FOLDER:
        if not _is_folder(path):
            files.remove(path)
            os.mkdir(path, stat.S_IRWXU)
        os.chmod(path, entry.mode | stat.S_IRWXU)  # its own mode comes after its content
        return
    raw = b"" if entry.kind == LINK else blobs.read(entry.blob)
    if _is_folder(path):
        shutil.rmtree(path)
    draft = os.path.join(parent, f".builder-undo-{os.urandom(4).hex()}")
    if entry.kind != LINK:
        files.replace(path, raw, entry.mode, draft=draft)
        return
    os.symlink(entry.target, draft)
    try:
        os.replace(draft, path)
    finally:
        files.remove(draft)


def _stage(entry: Entry) -> None:
    name = os.path.relpath(entry.path, os.path.realpath(entry.repository))
    if _git(entry, "--literal-pathspecs", "ls-files", "--unmerged", "--", name):
        raise _RefusedError("it has a conflict in the index. Resolve that first")
    content = os.fsdecode(blobs.read(entry.blob))
    oid = _git(entry, "hash-object", "-w", "--no-filters", "--stdin", stdin=content)
    _git(entry, "update-index", "--add", "--cacheinfo", f"{entry.mode:o}", oid, name)


def _put_in_git(entry: Entry, id: str) -> Entry:
    """A branch whose name is in use again comes back under another name."""
    folder = _git(entry, "rev-parse", "--absolute-git-dir")
    if not os.access(folder, os.W_OK):
        raise _RefusedError(f"{folder} is read-only. Run `builder undo {id}` outside the sandbox")
    if entry.kind == STAGED:
        _stage(entry)
        return entry
    history.unpack(entry)
    if entry.kind == STASH:
        subject = _git(entry, "log", "-1", "--no-show-signature", "--format=%s", entry.target, "--")
        _git(entry, "stash", "store", "--quiet", "--message", subject, entry.target)
        return entry
    is_taken = git.commit(entry.repository, f"refs/heads/{entry.path}")
    name = f"{entry.path}-{id}" if is_taken else entry.path
    if git.commit(entry.repository, f"refs/heads/{name}") != entry.target:
        _git(entry, "update-ref", "-m", "builder undo", f"refs/heads/{name}", entry.target, "")
    return Entry(BRANCH, name, target=entry.target, repository=entry.repository)


def _order(entry: Entry) -> tuple[bool, int]:
    """Files are first, since a repository can be among them. Then the oldest stash."""
    number = "".join(filter(str.isdecimal, entry.path)) if entry.kind == STASH else ""
    return bool(entry.repository), -int(number or 0)


def restore(chosen: Save) -> Outcome:
    entries = sorted(choice.changes(chosen), key=_order)
    outcome = Outcome([], [], save_first(chosen, entries))
    for entry in entries:
        try:
            if entry.repository:
                outcome.restored.append(_put_in_git(entry, chosen.id))
            else:
                _put_on_disk(entry)
                outcome.restored.append(entry)
        except OSError as error:
            outcome.failed.append((entry, str(error.strerror or error)))
        except (BuilderError, _RefusedError) as error:
            outcome.failed.append((entry, str(error).rstrip(".")))
    for entry in reversed(outcome.restored):
        if entry.kind == FOLDER:
            os.chmod(entry.path, entry.mode)
    return outcome
