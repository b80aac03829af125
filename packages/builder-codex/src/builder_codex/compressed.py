"""A rollout that Codex has compressed with Zstandard."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterator
from typing import BinaryIO, cast

from builder_core.harness import BuilderError, Lines

_LIBRARY = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


class CompressedLines(Lines):
    """Codex never adds to such a file, so each reading starts from its top."""

    def __init__(self, path: str, place: list[int] | None = None) -> None:
        super().__init__(path)
        self.restarted = bool(place)
        try:
            self._zstd = importlib.import_module(_LIBRARY)
        except ImportError as error:
            raise BuilderError(
                "Codex compressed this log with Zstandard, which this Python cannot read.",
                "Use Python 3.14 or later, or add the package backports.zstd to this one.",
            ) from error

    @property
    def place(self) -> list[int]:
        return [self.offset, -1]  # no checksum, so the plain file starts again too

    def _open(self) -> BinaryIO:
        return cast(BinaryIO, self._zstd.open(self._path))

    def __iter__(self) -> Iterator[bytes]:
        try:
            yield from super().__iter__()
        except (EOFError, self._zstd.ZstdError):
            self.is_cut = True
