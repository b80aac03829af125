"""The title, the body and the acceptance criteria of a brief or an issue."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.sessions.safe_text import plain
from builder_core.system import gh
from builder_core.text.quoting import one_line

_WANTED = re.compile(r"\b(acceptance|done when|definition of done|success criteria)\b", re.I)
_ITEM = re.compile(r"(?:[-*+\u2013\u2014]\s+|[•◦▪‣·]\s*|\(?\d{1,3}[.)]\s+|(?=\[[ xX]\]\s))(.*)")
_BOX = re.compile(r"(?:\[[ xX]?\](?!\()|[☐☑☒])\s*")
_RULE = re.compile(r"([-=*_])(\s*\1){2,}")
_LABEL = re.compile(r"(\*\*|__).+\1:?|.{1,60}:")
#: A line in bold, or one that ends in a colon, ranks below each real heading.
_LABEL_LEVEL = 7
_MAX_BRIEF = 200_000


class _Item(NamedTuple):
    text: str
    indent: int
    is_box: bool
    is_wanted: bool


def _lines(text: str) -> Iterator[str]:
    """The lines of prose, without front matter, comments and code blocks."""
    text = "\n".join(unicodedata.normalize("NFC", plain(text)).splitlines())
    text = re.sub(r"\A---\n\w+:.*?\n---\n|<!--.*?-->|[\ufeff\u200b]", "", text, flags=re.S)
    fence = ""
    for line in text.split("\n"):
        line = re.sub(r"^(\s*> ?)+", "", line).expandtabs(4).rstrip()
        mark = re.match(r"\s*(`{3,}(?!.*`)|~{3,})", line)
        if mark and mark[1].startswith(fence):
            fence = "" if fence else mark[1]
        elif not fence:
            yield line


def _level(line: str, following: str) -> int:
    """The rank of a heading, and 0 for another line."""
    marks = re.match(r"(#{1,6})(?![#\d])", line)
    if marks:
        return len(marks[1])
    if re.fullmatch(r"=+|-{2,}", following):
        return 1 if following[0] == "=" else 2
    return _LABEL_LEVEL if _LABEL.fullmatch(line) or _WANTED.fullmatch(line) else 0


def _items(text: str) -> list[_Item]:
    lines = list(_lines(text))
    found: list[_Item] = []
    section, is_open, after_gap = 0, False, False
    for raw, following in zip(lines, [*lines[1:], ""]):
        line = " ".join(raw.split())
        indent = len(raw) - len(raw.lstrip())
        item = _ITEM.match(line)
        if not line or _RULE.fullmatch(line):
            after_gap = True
            continue
        if item:
            box = _BOX.match(item[1])
            found.append(_Item(item[1][box.end() if box else 0 :], indent, bool(box), section > 0))
            is_open = True
        elif not (is_open and indent > found[-1].indent) and (
            level := _level(line, following.strip())
        ):
            if not section or level <= section:
                section = level if _WANTED.search(line) else 0
            is_open = False
        elif is_open and (indent > found[-1].indent or not after_gap):
            found[-1] = found[-1]._replace(text=f"{found[-1].text} {line}")
        else:
            is_open = False
        after_gap = False
    return [item for item in found if item.text.strip()]


def of_text(text: str) -> list[str]:
    """The items under an acceptance heading, else the check boxes, else each item."""
    items = _items(text)
    chosen = [i for i in items if i.is_wanted] or [i for i in items if i.is_box] or items
    return list(dict.fromkeys(one_line(item.text, 2000) for item in chosen))


def read_brief(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(_MAX_BRIEF + 1)
        if "\0" in text:
            raise UnicodeError
    except OSError as error:
        cause = f"The brief {path} cannot be read: {error.strerror}."
        raise BuilderError(cause, "Give the path of a text file.", wrong_call=True) from error
    except UnicodeError as error:
        cause = f"The brief {path} is not UTF-8 text."
        raise BuilderError(cause, "Save it as plain text in UTF-8.", wrong_call=True) from error
    if len(text) > _MAX_BRIEF:
        cause = f"The brief {path} has over {_MAX_BRIEF:,} characters."
        raise BuilderError(cause, "Give a file with only the criteria.", wrong_call=True)
    return text


def _fields(title: str, body: str) -> dict[str, object]:
    text = "\n".join(plain(body).splitlines()).strip()
    return {"title": one_line(title), "body": text, "criteria": of_text(body)}


def of_brief(path: str) -> dict[str, object]:
    """A heading on the first line is the title, unless it is the heading of the criteria."""
    text = read_brief(path)
    first = next((line.strip() for line in _lines(text) if line.strip()), "")
    is_title = first.startswith("#") and _level(first, "") and not _WANTED.match(first.lstrip("# "))
    return _fields(first.lstrip("#") if is_title else "", text)


def of_issue(number: int, cwd: str) -> dict[str, object]:
    issue = gh.ask(cwd, "issue", "view", str(number), "--json", "title,body")
    texts = [issue.get("title"), issue.get("body")] if isinstance(issue, dict) else [None]
    if not all(isinstance(text, str) for text in texts):
        raise gh.unexpected()
    return _fields(issue["title"], issue["body"])
