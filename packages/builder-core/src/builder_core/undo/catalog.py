"""The list of saves. Each is one JSON file, `saves/ROOT-TIME-ID`, so a search opens no file."""

from __future__ import annotations

import os
import zlib

from builder_core.errors import BuilderError
from builder_core.system import files
from builder_core.text import payload
from builder_core.text.quoting import quoted
from builder_core.undo import blobs
from builder_core.undo.model import Entry, Save

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_TEXTS = ("root", "harness", "session", "command", "reason")


def key(root: str) -> str:
    """Two roots can share a key, so a reader also compares the root."""
    return f"{zlib.crc32(os.fsencode(root)):08x}"


def names(prefix: str = "") -> list[str]:
    """The newest is first."""
    found = (name for name in files.names(blobs.store("saves")) if name.startswith(prefix))
    own = [name for name in found if name.count("-") == 2 and name.split("-")[1].isdecimal()]
    return sorted(own, key=time_of, reverse=True)


def time_of(name: str) -> float:
    return int(name.split("-")[1]) / 1e6


def _path(save: Save) -> str:
    return blobs.store("saves", f"{key(save.root)}-{round(save.time * 1e6)}-{save.id}")


def read(name: str) -> Save | None:
    """None for a save that is gone or damaged."""
    try:
        fields = payload.loads(files.read(blobs.store("saves", name)))
        return Save(
            id=name.split("-")[2],
            time=time_of(name),
            entries=[Entry(*row[:7]) for row in fields["entries"]],
            skipped=fields["skipped"],
            **{text: fields[text] for text in _TEXTS},
        )
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return None


def write(save: Save) -> int:
    """Returns the size of the file."""
    fields = {text: getattr(save, text) for text in _TEXTS}
    rows = [(e.kind, e.path, e.mode, e.size, e.blob, e.target, e.repository) for e in save.entries]
    raw = payload.dumps({**fields, "skipped": save.skipped, "entries": rows}).encode()
    blobs.write(_path(save), raw)
    return len(raw)


def renew(save: Save, time: float) -> None:
    before, save.time = _path(save), time
    os.rename(before, _path(save))


def each(root: str | None = None) -> Iterator[Save]:
    """The saves of a worktree, or all saves. The newest is first, and each is read when reached."""
    root = root and os.path.realpath(root)
    for name in names(key(root) if root else ""):
        if (save := read(name)) and root in (None, save.root):
            yield save


def load(id: str) -> Save:
    for name in names():
        if name.split("-")[2] == id.strip().lower() and (save := read(name)):
            return save
    raise BuilderError(
        f"There is no save {quoted(id)}.", "Run `builder undo --list` to see the saves."
    )
