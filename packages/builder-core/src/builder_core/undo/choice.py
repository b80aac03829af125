"""Which save a restore takes, and which of its entries differ from what is there now."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence

from builder_core.errors import BuilderError
from builder_core.system import paths
from builder_core.text.quoting import quoted
from builder_core.undo import catalog, disk, save
from builder_core.undo.model import BRANCH, CALL, FILE, FOLDER, STASH, TURN, UNDO, Entry, Save


def is_behind_link(path: str) -> bool:
    parent = os.path.dirname(path)
    return os.path.realpath(parent) != parent


def _is_named(entry: Entry, given: Sequence[str], places: Sequence[str]) -> bool:
    if entry.kind in (STASH, BRANCH):
        return entry.path in given
    return any(
        paths.is_within(entry.path, place)
        or (entry.kind == FOLDER and paths.is_within(place, entry.path))
        for place in places
    )


def narrowed(whole: Save, cwd: str, given: Sequence[str]) -> Save:
    """The save with only these paths and the folders above them. It can be empty."""
    if not given:
        return whole
    typed = [os.path.normpath(os.path.join(cwd, path)) for path in given]
    places = typed + disk.real(typed)
    entries = [entry for entry in whole.entries if _is_named(entry, given, places)]
    if all(
        e.kind == FOLDER and not any(paths.is_within(e.path, p) for p in places) for e in entries
    ):
        entries = []
    return Save(**{**vars(whole), "entries": entries})


def changes(chosen: Save) -> list[Entry]:
    """The entries that a restore would write, in the save's order."""
    lost = set(save.lost(chosen))

    def differs(entry: Entry) -> bool:
        if entry in lost or entry.repository:
            return entry in lost
        if is_behind_link(entry.path):
            return True
        has_mode = entry.kind in (FILE, FOLDER)
        return has_mode and stat.S_IMODE(os.lstat(entry.path).st_mode) != entry.mode

    return list(filter(differs, chosen.entries))


def newest(root: str, cwd: str, given: Sequence[str] = ()) -> Save | None:
    """The save that the person means, who often asks a turn or more after the loss.

    It never goes past a save that is already restored: that would take back wanted work.
    """
    first = edited = None
    for whole in catalog.each(root):
        each = narrowed(whole, cwd, given)
        if not each.entries:
            continue
        found = changes(each)
        if each.reason == UNDO and not found:  # made for a restore that has not run
            continue
        first = first or each
        if edited:
            return each if found and each.reason == CALL else edited
        if found and (each.reason != TURN or not all(os.path.lexists(e.path) for e in found)):
            return each
        if found:  # the turn only edited files, so a loss just before it counts for more
            edited = each
        elif each.reason == CALL or not set(each.entries) <= set(first.entries):
            return each
    return edited or first


def of(root: str, cwd: str, id: str | None, given: Sequence[str]) -> Save:
    whole = newest(root, cwd, given) if id is None else catalog.load(id)
    for path in given:
        if not whole or not narrowed(whole, cwd, [path]).entries:
            holder = f"Save {whole.id} does not have" if whole else "No save here has"
            raise BuilderError(
                f"{holder} {quoted(path)}.",
                "Run `builder undo --list --path PATH` to see the saves that have a path.",
            )
    if not whole:
        raise BuilderError(
            f"There is no save for {root}.",
            "`builder undo --list --all` shows those of each folder.",
        )
    return narrowed(whole, cwd, given)
