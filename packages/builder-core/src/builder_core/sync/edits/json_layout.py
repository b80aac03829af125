"""JSON laid out as Prettier does by default, so that a repository's format check passes."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_COLUMNS = 80


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(one) in "WF" or one == "\t") for one in text)


class Layout(NamedTuple):
    unit: str = "  "
    #: After the last entry of a container with several lines.
    last_comma: str = ""
    is_ascii: bool = False

    def lines(self, brackets: str, entries: Sequence[str], indent: str) -> str:
        rows = ",".join(f"\n{indent}{self.unit}{entry}" for entry in entries)
        return f"{brackets[0]}{rows}{self.last_comma}\n{indent}{brackets[1]}"

    def listed(self, items: Sequence[str], indent: str, beside: str) -> str:
        """`beside` is all else on the line."""
        line = f"[{', '.join(items)}]"
        fits = "\n" not in line and _width(beside + line) <= _COLUMNS
        return line if fits or not items else self.lines("[]", items, indent)

    def written(self, value: object, indent: str = "", beside: str = "") -> str:
        inner = indent + self.unit
        if not value or not isinstance(value, (dict, list, tuple)):
            return json.dumps(value, ensure_ascii=self.is_ascii)
        is_object = isinstance(value, dict)
        names = [f"{self.written(key)}: " if is_object else "" for key in value]
        parts = list(value.values() if isinstance(value, dict) else value)
        ends = [*"," * (len(parts) - 1), self.last_comma]
        entries = [
            name + self.written(part, inner, inner + name + end)
            for name, part, end in zip(names, parts, ends)
        ]
        is_grid = len(parts) > 1 and all(isinstance(p, list) and len(p) > 1 for p in parts)
        if is_object or is_grid:
            return self.lines("{}" if is_object else "[]", entries, indent)
        return self.listed(entries, indent, beside)
