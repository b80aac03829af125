"""The files of one repository, reached so that no link leads out of it."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.system import files, paths

MAX_BYTES = 10_000_000


class Content(NamedTuple):
    #: Each byte is kept, also one that is not UTF-8.
    text: str
    is_executable: bool = False

    def raw(self) -> bytes:
        return self.text.encode("utf-8", "surrogateescape")


def real_name(root: str, name: str) -> str:
    """The path from the root after each link, so that two names for one file become one."""
    real = os.path.realpath(os.path.join(root, name)) if "\0" not in name else os.sep
    inside = os.path.relpath(real, root)
    if not paths.is_within(real, root) or ".git" in inside.lower().split(os.sep):
        raise BuilderError(
            f"{name} leads out of the repository's files, to {real}.",
            "builder does not follow such a link or path. Put a real file in its place.",
        )
    return inside


def in_use(root: str, names: Sequence[str]) -> str:
    """Of the files in which a harness takes one setting: the last that is there, or the first."""
    present = [name for name in names if os.path.exists(os.path.join(root, name))]
    return present[-1] if present else names[0]


def read(root: str, name: str) -> Content | None:
    path = os.path.join(root, name)
    try:
        facts = os.stat(path)
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(facts.st_mode):
        raise BuilderError(f"{name} is not a plain file.", "Move it away, then try again.")
    if facts.st_size > MAX_BYTES:
        raise BuilderError(f"{name} is larger than 10 MB.", "Make it smaller, or move it away.")
    return Content(files.read_exact(path), bool(facts.st_mode & stat.S_IXUSR))


def text(root: str, name: str) -> str | None:
    found = read(root, name)
    return found.text if found else None


def prose(root: str, name: str) -> str | None:
    """A text file with plain line ends and no byte order mark."""
    found = text(root, name)
    if found and "\0" in found:
        raise BuilderError(f"{name} is not UTF-8 text.", "Save it as UTF-8, then try again.")
    return found and found.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def are_one(root: str, first: str, second: str) -> bool:
    """Through a symbolic link, a hard link, or a file system that ignores letter case."""
    one, other = (os.path.realpath(os.path.join(root, name)) for name in (first, second))
    return one == other or (
        os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other)
    )
