"""What a check reports."""

from __future__ import annotations

from typing import NamedTuple


class Finding(NamedTuple):
    #: A file, `file:line`, `commit ID` or `title`.
    place: str
    cause: str
    fix: str
