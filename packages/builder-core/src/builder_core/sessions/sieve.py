"""Rule out the logs and texts that cannot hold some words. The index judges what is left."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator

from builder_core.sessions.safe_text import plain

_BLOCK_BYTES = 1 << 18
_LINE_BYTES = 4_000_000
#: These can hide a word from a search of bytes. In UTF-8, each accent, accented Latin letter,
#: control, direction mark and unit sign has one of them. JSON can write each as an escape too.
_DISGUISE_BYTES = (0x7F, 0xE1, *range(0xA6, 0xAF), *range(0xC2, 0xCE))
_DISGUISE_ESCAPE = re.compile(rb"\\(?:u(?!00[23])|[bf])")
#: To lower case, with 0 for a disguise: one byte is far quicker to find than a set.
_LOWER = bytes(0 if byte in _DISGUISE_BYTES else byte for byte in bytes(range(256)).lower())
_ACCENTS = re.compile("[\u0300-\u036f]")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


def _fold(text: str) -> str:
    """Texts that are the same to the index are the same after this."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold()))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
        if "\\u" in value:  # JSON inside a string
            yield _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value)
    elif isinstance(value, dict):
        yield from _strings([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)


def _disguised_lines(block: bytes, lower: bytes) -> Iterator[bytes]:
    def next_byte(start: int) -> int:
        return lower.find(0, start)

    def next_escape(start: int) -> int:
        found = _DISGUISE_ESCAPE.search(block, start)
        return found.start() if found else -1

    spans = set()
    for find in (next_byte, next_escape):
        end = 0
        while (place := find(end)) >= 0:
            end = block.find(b"\n", place) + 1 or len(block)
            spans.add((block.rfind(b"\n", 0, place) + 1, end))
    return (block[start:end] for start, end in spans)


class Sieve:
    """It can pass what does not match. It never stops what does."""

    def __init__(self, words: list[str]) -> None:
        text = " ".join(words)
        self._parts = set(re.findall(r"[^\W_]+", _fold(text)))
        latin = re.findall(r"[^\W_]+", _fold(re.sub("[^\0-\u036f]", " ", text)))
        self._in_bytes = {part.encode() for part in latin if part.isascii()}

    def passes(self, text: str) -> bool:
        folded = _fold(plain(text))
        return all(part in folded for part in self._parts)

    def passes_file(self, path: str) -> bool:
        """For a file of JSON lines."""
        unseen = self._in_bytes
        with open(path, "rb") as file:
            while unseen and (block := file.read(_BLOCK_BYTES) + file.readline(_LINE_BYTES)):
                lower = block.translate(_LOWER)
                unseen = {part for part in unseen if part not in lower}
                for line in _disguised_lines(block, lower) if unseen else ():
                    try:
                        text = _fold("\n".join(map(plain, set(_strings(json.loads(line))))))
                    except (ValueError, RecursionError):  # its reader decides what it holds
                        return True
                    unseen = {part for part in unseen if part.decode() not in text}
        return not unseen
