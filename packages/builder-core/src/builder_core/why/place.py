"""The place that `builder why` is asked about, and what is there now."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.system import paths
from builder_core.system.repository import Repository

FILE, FOLDER, BINARY, LINK, GONE = "file", "folder", "binary", "link", "deleted"
_BLOCK = 1 << 16
_NUMBERED = re.compile(r"(.+)(?::|#L)(\d{1,99})(?:-L?\d*)?", re.S)


class Place(NamedTuple):
    #: From the top of the repository, which is `.`.
    path: str
    line: int | None
    kind: str


def _kind(full: str) -> str:
    if os.path.islink(full):
        return LINK
    if not os.path.isfile(full):
        return FOLDER if os.path.isdir(full) else BINARY if os.path.exists(full) else GONE
    with open(full, "rb") as file:
        return BINARY if b"\0" in file.read(8000) else FILE


def _count_lines(full: str) -> int:
    count, last = 0, b"\n"
    with open(full, "rb") as file:
        while block := file.read(_BLOCK):
            count, last = count + block.count(b"\n"), block[-1:]
    return count + (last != b"\n")


def split(text: str, exists: Callable[[str], bool]) -> tuple[str, int | None]:
    """A compiler prints PATH:LINE:COLUMN, grep ends with a colon, and a forge has PATH#L1-L9.

    A range gives its start.
    """
    path, line = text if exists(text) else text.removesuffix(":"), None
    while not exists(path) and (found := _NUMBERED.fullmatch(path)):
        path, line = found[1], int(found[2])
    return path, line


def parse(repo: Repository, text: str) -> Place:
    """Only a text file keeps the line."""
    name, line = split(text, os.path.lexists)
    folder, last = os.path.split(os.path.abspath(name))
    full = os.path.join(os.path.realpath(folder), last)
    if os.path.exists(full) and paths.is_within(os.path.realpath(full), repo.root):
        full = os.path.realpath(full)  # as in a decision's link
    path = os.path.relpath(full, repo.root)
    if path.split(os.sep)[0] == os.pardir:
        cause = f"{name!r} is outside this repository, {repo.root}."
        raise BuilderError(cause, "Run `builder why` in its own repository.", wrong_call=True)
    try:
        kind = _kind(full)
        if kind == FILE and line is not None and not 0 < line <= _count_lines(full):
            cause = f"{path!r} has no line {line}: it has {_count_lines(full)}."
            raise BuilderError(cause, "Give one of its lines, or only the path.", wrong_call=True)
    except OSError as error:
        cause = f"{path!r} cannot be read: {error.strerror}."
        raise BuilderError(cause, "Check its permissions.") from error
    return Place(path, line if kind == FILE else None, kind)
