"""A credential in a text, a file or a patch. No finding holds the value."""

from __future__ import annotations

import codecs
import hashlib
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from builder_core.text import patch, secret_forms

_MAX_FILE_BYTES = 20_000_000
_MAX_LINES = 5
_CREDENTIALS = "a credentials file"
#: git takes a file for binary if it has a NUL this near to its start.
_SNIFFED = 8000


class Finding(NamedTuple):
    #: The same for one value in one file, whatever its line or its commit.
    id: str
    what: str
    #: Empty for a text that is in no file.
    path: str
    place: str


def make(what: str, path: str, value: str, place: str) -> Finding:
    digest = hashlib.sha256(f"{path}\0{value}".encode("utf-8", "replace")).hexdigest()
    return Finding(digest[:16], what, path, place)


def _keys(text: str) -> Iterator[tuple[str, str, int]]:
    """What each key is, its value, and how many lines come before it."""
    lines = done = 0
    for name, start, end in secret_forms.find(text):
        lines, done = lines + text.count("\n", done, start), start
        yield f"a secret ({name})", "".join(text[start:end].split()), lines


def in_text(text: str, place: str) -> list[Finding]:
    return [make(what, "", value, place) for what, value, _ in _keys(text)]


def in_lines(text: str, path: str, first: int = 1, note: str = "") -> list[Finding]:
    """`text` is the part of a file that starts at line `first`."""
    found = list(_keys(text))
    if secret_forms.is_credentials_file(path):
        lines = (line.lstrip("\ufeff").strip() for line in text.split("\n"))
        found += [
            (_CREDENTIALS, line, before)
            for before, line in enumerate(lines)
            if line and not line.startswith("#") and not line.endswith("=")
        ]
    return [make(what, path, value, f"{path}, line {first + n}{note}") for what, value, n in found]


def in_file(path: str, name: str) -> list[Finding]:
    """`name` is what a finding calls the file. A binary file has none."""
    if not os.path.isfile(path):
        return []
    with open(path, "rb") as file:
        start = file.read(_SNIFFED)
        is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if b"\0" in start and not is_wide:
            return []
        raw, has_more = start + file.read(_MAX_FILE_BYTES - _SNIFFED), file.read(1)
    found = in_lines(raw.decode("utf-16", "replace") if is_wide else os.fsdecode(raw), name)
    what = f"text that builder did not scan for secrets (past {_MAX_FILE_BYTES // 10**6} MB)"
    return [*found, make(what, name, "", name)] if has_more else found


def in_patch(text: str, note: str = "") -> list[Finding]:
    found = [
        finding
        for hunk in patch.hunks(text)
        for finding in in_lines(hunk.text, hunk.path, hunk.first, note)
    ]
    for names in re.findall(r"\nrename from (.*)\nrename to (.*)", text):  # it adds no line
        old, new = map(patch.path_of, names)
        if secret_forms.is_credentials_file(new) and not secret_forms.is_credentials_file(old):
            found.append(make(_CREDENTIALS, new, old, new + note))
    return found


def lines(found: list[Finding]) -> list[tuple[str, list[str]]]:
    """A few sentences that name the findings, each with the ids that it stands for."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in {each.id: each for each in reversed(found)}.values():
        groups.setdefault((finding.what, finding.path or finding.place), []).insert(0, finding)
    told = []
    for group in reversed(groups.values()):
        has_more = len(group) > 1 and group[0].what != _CREDENTIALS
        more = f", and {len(group) - 1} more there" if has_more else ""
        told.append((f"{group[0].what} is in {group[0].place}{more}", [f.id for f in group]))
    if rest := told[_MAX_LINES:]:
        ids = [id for _, each in rest for id in each]
        told[_MAX_LINES:] = [(f"more secrets are in other places ({len(rest)})", ids)]
    return told
