"""Read a file of JSON lines that another program can be writing, in bounded memory."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

MAX_LINE_BYTES = 4_000_000
_MARK_BYTES = 256
_NEWLINE, _BRACE = b"\n{"


class Lines:
    """Iterate for each whole line. `place` from an earlier reading makes it go on from there."""

    def __init__(self, path: str, place: list[int] | None = None) -> None:
        self._path = path
        self._offset, mark = place or (0, 0)
        #: The file shrank or was replaced, so this reading starts from its top.
        self.restarted = bool(self._offset) and (
            os.path.getsize(path) < self._offset or self._mark() != mark
        )
        if self.restarted:
            self._offset = 0
        #: Lines that were too long, or that `parse` could not read.
        self.skipped = 0
        #: The file ends in the middle of a line. A later reading tries that line again.
        self.is_cut = False

    def _open(self) -> BinaryIO:
        return open(self._path, "rb", buffering=1 << 20)

    def _mark(self) -> int:
        """A checksum of both ends of what has been read."""
        size = min(self._offset, _MARK_BYTES)
        with open(self._path, "rb") as file:
            head = file.read(size)
            file.seek(self._offset - size)
            return zlib.crc32(head + file.read(size))

    @property
    def offset(self) -> int:
        """Where the next line starts."""
        return self._offset

    @property
    def place(self) -> list[int]:
        return [self._offset, self._mark()]

    def __iter__(self) -> Iterator[bytes]:
        with self._open() as file:
            file.seek(self._offset)
            while line := file.readline(MAX_LINE_BYTES):
                size, end = len(line), line
                if size > 2 and line[-1] == _NEWLINE and line[0] == _BRACE:  # nearly every line
                    self._offset += size
                    yield line
                    continue
                while len(end) == MAX_LINE_BYTES and not end.endswith(b"\n"):
                    end = file.readline(MAX_LINE_BYTES)
                    size += len(end)
                if not end.endswith(b"\n") and (size > len(line) or _object(line) is None):
                    self.is_cut = not line.isspace()
                    return
                self._offset += size
                if size > len(line):
                    self.skipped += 1
                elif not line.isspace():
                    yield line

    def parse(self, line: bytes) -> dict[str, Any]:
        """The line's object. One that is not valid is counted, and is empty."""
        row = _object(line)
        self.skipped += row is None
        return row or {}

    def parse_at(self, offset: int) -> dict[str, Any]:
        """The object of a line that an earlier reading passed."""
        with open(self._path, "rb") as file:
            file.seek(offset)
            return _object(file.readline(MAX_LINE_BYTES)) or {}


def _object(line: bytes) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None
