"""Read a file of JSON lines that another program can be writing, in bounded memory."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterator
from typing import Any

MAX_LINE_BYTES = 4_000_000
_HEAD_BYTES = 256


class Lines:
    """Iterate for each whole line. `place` from an earlier reading makes it go on from there."""

    def __init__(self, path: str, place: list[int] | None = None) -> None:
        self._path = path
        self._offset, head = place or (0, 0)
        #: The file shrank or was replaced, so this reading starts from its top.
        self.restarted = bool(self._offset) and (
            os.path.getsize(path) < self._offset or self._head() != head
        )
        if self.restarted:
            self._offset = 0
        #: Lines that were too long, or that `parse` could not read.
        self.skipped = 0
        #: The file ends in the middle of a line. A later reading tries that line again.
        self.is_cut = False

    def _head(self) -> int:
        with open(self._path, "rb") as file:
            return zlib.crc32(file.read(min(self._offset, _HEAD_BYTES)))

    @property
    def place(self) -> list[int]:
        return [self._offset, self._head()]

    def __iter__(self) -> Iterator[bytes]:
        with open(self._path, "rb", buffering=1 << 20) as file:
            file.seek(self._offset)
            while line := file.readline(MAX_LINE_BYTES):
                size, end = len(line), line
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


def _object(line: bytes) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None
