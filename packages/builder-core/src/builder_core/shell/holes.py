"""Marks for the pieces of a string whose value is not known.

Inside the reader such a piece is a NUL and one character that numbers it. The mark survives
joining, splitting and a second parse by `eval`, where the text as typed would be expanded twice.
"""

from __future__ import annotations

from builder_core.shell.command import Word
from builder_core.shell.limits import Budget

HOLE = "\0"
_FIRST = 0x10000
_LAST = 0x10FFFF


class Holes:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._marks: dict[str, str] = {}
        self._texts: dict[str, str] = {}

    def mark(self, typed: str) -> str:
        self._budget.copy(typed)
        mark = self._marks.get(typed)
        if mark is None:
            number = chr(min(_FIRST + len(self._marks), _LAST))
            self._texts[number] = self.reveal(typed)
            mark = self._marks[typed] = HOLE + number
        return mark

    def reveal(self, text: str) -> str:
        """The text for a caller: a Word if it has a mark."""
        if HOLE not in text:
            return text
        first, *rest = text.split(HOLE)
        pieces = [first]
        for piece in rest:
            typed = self._texts.get(piece[:1], piece[:1])
            self._budget.copy(typed)
            pieces += [typed, piece[1:]]
        return Word("".join(pieces))
