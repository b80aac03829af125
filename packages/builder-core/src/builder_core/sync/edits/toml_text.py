"""Find, add and remove one entry of a valid TOML text, and keep each other byte."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import tomli
import tomli_w

from builder_core.text.blocks import line_end

Path = tuple[str, ...]
_TOKEN = re.compile(
    r'''#[^\r\n]*|"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|'''
    r"""[\n\[\]{}=,]|[^\s\ufeff"'#\[\]{}=,]+""",
    re.S,
)
_REST_OF_LINE = re.compile(r"[^\n]*(\n|\Z)([ \t]*\r?\n)*")


class Member(NamedTuple):
    """A table's header, or a key with its value."""

    path: Path
    first: int
    #: Where its value starts and ends.
    start: int
    end: int
    #: The members of an inline table.
    children: list[Member]


def loads(text: str) -> dict[str, Any]:
    try:
        return tomli.loads(text.lstrip("\ufeff"))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"it is not TOML: {error}") from error


def _path(key: str) -> Path:
    table, path = loads(f"{key} = 0"), []
    while isinstance(table, dict):
        path.append(next(iter(table)))
        table = table[path[-1]]
    return tuple(path)


def _members(text: str, tokens: Iterator[re.Match[str]], table: Path) -> tuple[list[Member], int]:
    """Those up to the end of the text, or of the inline table; and the place of that end."""
    found: list[Member] = []
    for token in tokens:
        if token[0] == "}":
            return found, token.end()
        if token[0] == "[":
            last = next(one for one in tokens if one[0] == "]")
            last = next(tokens) if text.startswith("[[", token.start()) else last
            table = _path(text[token.start() : last.end()].strip("[]"))
            found.append(Member(table, token.start(), last.end(), last.end(), []))
        elif token[0] not in ("\n", ","):
            sign = next(one for one in tokens if one[0] == "=")
            path, value = (*table, *_path(text[token.start() : sign.start()])), next(tokens)
            children, end = _members(text, tokens, path) if value[0] == "{" else ([], value.end())
            depth = int(value[0] == "[")
            while depth:
                inner = next(tokens)
                depth, end = depth + (inner[0] == "[") - (inner[0] == "]"), inner.end()
            if re.match(r"\d{4}-\d\d-\d\d \d", text[value.start() : value.start() + 12]):
                end = next(tokens).end()  # a date, then its time
            found.append(Member(path, token.start(), value.start(), end, children))
    return found, len(text)


@lru_cache(maxsize=2)
def _top(text: str) -> list[Member]:
    loads(text)
    return _members(text, (one for one in _TOKEN.finditer(text) if one[0][0] != "#"), ())[0]


def inline_table(text: str, path: Path) -> Member | None:
    """The innermost one that holds this entry, or that would hold it."""
    found, members = None, _top(text)
    while above := [m for m in members if m.path == path[: len(m.path)] != path]:
        if text[above[-1].start : above[-1].start + 1] != "{":
            break
        found, members = above[-1], above[-1].children
    return found


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.A) else _inline(key)


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(k)} = {_inline(v)}" for k, v in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def add(text: str, path: Path, value: object) -> str:
    """Into the inline table that is above it, or else as tables at the end."""
    if table := inline_table(text, path):
        entry = ".".join(map(_key, path[len(table.path) :])) + f" = {_inline(value)}"
        place = table.children[-1].end if table.children else table.start + 1
        return text[:place] + (f", {entry}" if table.children else f" {entry} ") + text[place:]
    tables: Any = value
    for key in reversed(path):
        tables = {key: tables}
    return text + ("\n" + tomli_w.dumps(tables)).replace("\n", line_end(text))


def _span(text: str, path: Path) -> tuple[int, int] | None:
    """The next piece of the entry."""
    table = inline_table(text, path)
    members = table.children if table else _top(text)
    inside = [member.path[: len(path)] == path for member in members]
    if True not in inside:
        return None
    first = inside.index(True)
    after = [*inside, False].index(False, first)
    start, end = members[first].first, members[after - 1].end
    if table is None:
        rest = _REST_OF_LINE.match(text, end)
        return len(text[:start].rstrip(" \t")), rest.end() if rest else end
    if first:
        return members[first - 1].end, end
    if members[after:]:
        return start, members[after].first
    return start - (text[start - 1] == " "), end + (text[end] == " ")


def without(text: str, path: Path) -> str:
    while span := _span(text, path):
        text = text[: span[0]] + text[span[1] :]
    return text
