"""The place that `builder why` is asked about, and what is there now."""

from __future__ import annotations

import os
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.system.repository import Repository

FILE, FOLDER, BINARY, LINK, GONE = "file", "folder", "binary", "link", "deleted"
_BLOCK = 1 << 16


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


def _split(text: str) -> tuple[str, int | None]:
    """A compiler prints PATH:LINE:COLUMN, and grep ends with a colon. A range gives its start."""
    path, line = text if os.path.lexists(text) else text.removesuffix(":"), None
    while not os.path.lexists(path):
        head, _, number = path.rpartition(":")
        number = number.partition("-")[0]
        if not (head and number.isdecimal() and len(number) < 10):
            break
        path, line = head, int(number)
    return path, line


def parse(repo: Repository, text: str) -> Place:
    """Only a text file keeps the line."""
    name, line = _split(text)
    folder, last = os.path.split(os.path.abspath(name))
    full = os.path.join(os.path.realpath(folder), last)
    if os.path.realpath(full) == repo.root:
        full = repo.root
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
