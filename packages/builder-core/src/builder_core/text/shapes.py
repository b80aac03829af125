"""A hash of a text that a formatter such as Prettier leaves the same, and that an edit changes."""

from __future__ import annotations

import hashlib
import re

_MARKDOWN = (".md", ".mdc", ".mdx")
_CODE = re.compile(r".*\.([cm]?[jt]sx?|jsonc?|ya?ml|toml|s?css|html)", re.S)
_FENCED = re.compile(r"(?ms)^[ \t>]*(```|~~~)[`~]*(.*?)^[ \t>]*\1[`~]*")
#: A rule, a heading's line or a table's; and the marks that start a heading or an item.
_LAYOUT = re.compile(r"(?m)^[-=*_|: \t]+$|^(?:[ \t]*(?:[-*+>]|#+|\d+[.)])(?=\s))+|(?<=\s)#+$")
_WORD = re.compile(r"[^\W_]+|\S")
_LAST_COMMA = re.compile(r",(?=(?:\s|//[^\n]*\n)*[\]})])")


def _code(text: str) -> list[str]:
    words = _WORD.findall(_LAST_COMMA.sub("", text).replace("'", '"'))
    return [word for word in words if word not in ";()\\"]


def _prose(text: str) -> list[str]:
    words = _WORD.findall(_LAYOUT.sub("", text).replace("'", '"'))
    return [word for word in words if word not in "*_|\\"]


def of_text(text: str, is_markdown: bool) -> str:
    plain = text.lstrip("\ufeff").replace("\r\n", "\n")
    parts = _FENCED.split(plain) if is_markdown else ["", "", plain]
    words = [_prose(parts[0])]
    for code, prose in zip(parts[2::3], [*parts[3::3], ""]):
        words += [_code(code), _prose(prose)]
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:16]


def of_file(name: str, text: str) -> str | None:
    """None for a kind of file in which layout can have a meaning, such as a shell script."""
    is_markdown = name.lower().endswith(_MARKDOWN)
    return of_text(text, is_markdown) if is_markdown or _CODE.fullmatch(name.lower()) else None
