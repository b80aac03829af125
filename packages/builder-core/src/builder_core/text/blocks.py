"""The managed block in a text file: builder's lines, between two marker comments.

The first marker has a hash of the body and one of its shape, so the file alone tells a hand edit
from a formatter's. `put` and `without` are exact inverses, and keep each byte outside the block.
"""

from __future__ import annotations

import hashlib
import re
from typing import NamedTuple

from builder_core.text import shapes

_HINT = "(written by `builder sync`: edit builder.json or its sources)"
_MARKER = re.compile(r"(?:<!--|#)[ \t]*builder:(begin|end)\b[ \t]*([0-9a-f]*) ?([0-9a-f]*).*", re.I)
_FENCE = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")


class MalformedError(ValueError):
    """The message says what is wrong, and on which line."""


class Block(NamedTuple):
    #: From the start of the first marker to the end of the second, without its line end.
    start: int
    end: int
    #: With plain line ends.
    body: str
    is_edited: bool
    #: The digest of the body that builder wrote.
    written: str = ""


def digest(text: str) -> str:
    """git and editors change line ends and trailing blanks, so those do not count."""
    plain = "\n".join(line.rstrip() for line in _LINE.findall(text)).strip("\n")
    return hashlib.sha256(plain.encode("utf-8", "surrogateescape")).hexdigest()[:16]


def line_end(text: str) -> str:
    """The first one in the text."""
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def _markers(text: str, is_markdown: bool) -> tuple[list[re.Match[str]], bool]:
    """The markers outside code, and whether the text ends inside a code fence."""
    found: list[re.Match[str]] = []
    fence = ""
    for line in _LINE.finditer(text, len(text) - len(text.lstrip("\ufeff"))):
        edge = _FENCE.match(line[1]) if is_markdown else None
        if edge and not fence:
            fence = edge[1]
        elif edge and edge[1].startswith(fence) and not edge[2].strip():
            fence = ""
        elif not fence and line[1].startswith("<" if is_markdown else "#"):
            found += filter(None, [_MARKER.fullmatch(text, *line.span(1))])
    return found, bool(fence)


def find(text: str, is_markdown: bool) -> Block | None:
    markers, _ = _markers(text, is_markdown)
    if not markers:
        return None
    if [marker[1].lower() for marker in markers] != ["begin", "end"] or not markers[0][2]:
        lines = (len(_LINE.findall(text[: marker.end()])) - 1 for marker in markers)
        raise MalformedError(
            "it needs one `builder:begin` marker with its hash, then one `builder:end` marker "
            f"(markers are on line {', '.join(map(str, lines))})"
        )
    first, last = markers
    body = "\n".join(_LINE.findall(text[first.end() : last.start()])).strip("\n")
    written, shape = first[2].lower(), first[3].lower()
    is_edited = digest(body) != written and shapes.of_text(body, is_markdown) != shape
    return Block(first.start(), last.end(), body, is_edited, written)


def put(text: str, body: str, is_markdown: bool) -> str:
    """Replace the block, or add it at the end."""
    if any(_markers(body, is_markdown)):
        raise MalformedError("the text for it has a marker line, or a code fence with no end")
    shape = shapes.of_text(body, is_markdown)
    marks = [f"builder:begin {digest(body)} {shape} {_HINT}", "builder:end"]
    first, last = (f"<!-- {mark} -->" if is_markdown else f"# {mark}" for mark in marks)
    end, gap = line_end(text), [""] if is_markdown else []  # Prettier would add that line
    block = end.join([first, *gap, *_LINE.findall(body.strip("\r\n"))[:-1], *gap, last])
    if old := find(text, is_markdown):
        return text[: old.start] + block + text[old.end :]
    if _markers(text, is_markdown)[1]:
        raise MalformedError("a code fence has no end, so the block would be code")
    if not text.lstrip("\ufeff"):
        return text + block + end
    # A file with no last line end gets none, so that `without` needs no note of that.
    return text + end + block + end if text.endswith(("\r", "\n")) else text + end * 2 + block


def without(text: str, is_markdown: bool) -> str:
    old = find(text, is_markdown)
    if old is None:
        return text
    head, tail, end = text[: old.start], text[old.end :], line_end(text)
    if not tail:
        return head.removesuffix(end).removesuffix(end)
    rest = tail.removeprefix(line_end(tail))
    has_gap = head.endswith(end) and head.removesuffix(end).endswith(("\r", "\n"))
    return (head.removesuffix(end) if has_gap else head) + rest
