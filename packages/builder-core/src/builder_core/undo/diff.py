"""Saved entries as text for people and as JSON, and what a restore would change in each."""

from __future__ import annotations

import difflib
import os
import stat
from collections.abc import Sequence

from builder_core.system import paths
from builder_core.text.masking import mask
from builder_core.text.quoting import one_line
from builder_core.undo import blobs, choice, disk
from builder_core.undo.model import BRANCH, FILE, FOLDER, LINK, STAGED, STASH, Entry

#: difflib takes too long for more.
_MOST_BYTES = 300_000


def fields(entry: Entry) -> dict[str, object]:
    return {"kind": entry.kind, "path": entry.path, "size": entry.size}


def name(entry: Entry, root: str) -> str:
    if entry.kind in (STASH, BRANCH):
        return one_line(f"{'branch ' * (entry.kind == BRANCH)}{entry.path} ({entry.target[:8]})")
    path = os.path.relpath(entry.path, root) if paths.is_within(entry.path, root) else entry.path
    return one_line(path) + {FOLDER: "/", STAGED: " (staged)"}.get(entry.kind, "")


def names(entries: Sequence[Entry], root: str, most: int) -> list[str]:
    """A folder is named only when nothing in it is."""
    parents = {os.path.dirname(entry.path) for entry in entries}
    found = [name(e, root) for e in entries if not (e.kind == FOLDER and e.path in parents)]
    return found if len(found) <= most + 1 else [*found[:most], f"and {len(found) - most} more"]


def _lines(raw: bytes) -> list[str]:
    *whole, rest = raw.decode("utf-8", "backslashreplace").split("\n")
    return [*whole, f"{rest}\n\\ No newline at end of file"] if rest else whole


def of(entry: Entry) -> str:
    """From what is there now to what is saved. Credentials that builder knows are masked."""
    if entry.kind == LINK:
        return f"A link to {one_line(entry.target)} comes back."
    if entry.kind == FOLDER:
        return f"The folder gets the mode {entry.mode:o}."
    if entry.kind in (STASH, BRANCH):
        return f"The {entry.kind} comes back."
    now, notes = b"", []
    if entry.kind == FILE and os.path.lexists(entry.path) and not choice.is_behind_link(entry.path):
        try:
            now, status = disk.content(entry.path, _MOST_BYTES)
        except OSError:
            return f"A file of {entry.size:,} bytes replaces what is there."
        if (mode := stat.S_IMODE(status.st_mode)) != entry.mode:
            notes.append(f"The mode goes from {mode:o} to {entry.mode:o}.")
    if not 0 < entry.size <= _MOST_BYTES or b"\0" in now + (saved := blobs.read(entry.blob)):
        return "\n".join([*notes, f"A file of {entry.size:,} bytes comes back."])
    lines = difflib.unified_diff(_lines(now), _lines(saved), "now", "saved", lineterm="")
    return mask("\n".join([*notes, *lines]))
