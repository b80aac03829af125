"""The fields in a marker's message: read them, judge them and write them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from builder_core.text.marker_kinds import Kind
from builder_core.text.quoting import one_line, printable, quoted

#: A word ends at a space, or at punctuation before one: `simplify-lite` is not `simplify`.
_WORD_END = re.compile(r"[.,;:]?(\s|$)")


def _names(kind: Kind) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])({'|'.join(kind.known)}):")


class Fields:
    def __init__(self, kind: Kind, body: str) -> None:
        self.kind = kind
        self._values: dict[str, list[str]] = {}
        #: Names that the body has where no field can be.
        self._misplaced: set[str] = set()
        names, is_open = _names(kind), True
        for line in body.split("\n"):
            before, *pieces = names.split(line)
            if not line.strip():
                is_open = True
            elif is_open and not before:
                for name, value in zip(pieces[::2], pieces[1::2]):
                    self._values.setdefault(name, []).append(value.strip())
            else:
                is_open = False
                self._misplaced.update(pieces[::2])

    def values(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def absence(self, name: str) -> str | None:
        """Why a field has no value, or None if it has one."""
        if self.values(name):
            return None if all(self.values(name)) else f"`{name}:` is empty"
        if name in self._misplaced:
            return f"`{name}:` is misplaced (fields open a paragraph, with no indent and no wrap)"
        return f"`{name}:` is missing"

    def problems(self) -> Iterator[str]:
        for name in self.kind.fields:
            if absence := self.absence(name):
                yield absence
            words = self.kind.words.get(name)
            for value in filter(None, self.values(name)):
                if words and not any(_starts_with(value, word) for word in words):
                    accepted = one_line(" or ".join(f"`{word}`" for word in words))
                    yield f"`{name}:` is {quoted(value, 60)}, but must start with {accepted}"
                if name in self.kind.counts and not re.match(r"0*[1-9][0-9]*\b", value):
                    yield f"`{name}:` is {quoted(value, 60)}, but must be a count of 1 or more"


def _starts_with(value: str, word: str) -> bool:
    return value.startswith(word) and bool(_WORD_END.match(value, len(word)))


def compose(kind: Kind, fields: dict[str, str], prose: str) -> str:
    """A message's body. It reads back with these fields alone, whatever the text holds."""
    names = _names(kind)
    known: list[str] = []
    other: list[str] = []
    for name, value in fields.items():
        text = names.sub(r"\1 :", " ".join(printable(value).split()))
        if name in kind.known:
            known.append(f"{name}: {text}")
        else:
            other.append(names.sub(r"\1 :", f"{one_line(name)}: {text}"))
    indented = [f"  {line}".rstrip() for line in printable(prose).strip().split("\n")]
    paragraphs = ("\n".join(lines) for lines in (known, other, indented))
    return "\n\n".join(filter(None, paragraphs))
