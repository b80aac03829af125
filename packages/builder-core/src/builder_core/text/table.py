"""A plain table for people."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import zip_longest


def lines(rows: Iterable[Sequence[str]]) -> list[str]:
    """Each column is as wide as its widest cell. No line ends with a space."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def show(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("\n".join(lines([headers, *rows])))
