"""The person's list of words that must stay out of a repository. No message here holds one."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator

from builder_core.errors import BuilderError
from builder_core.system import files, paths

VARIABLE = "BUILDER_DENY_LIST"

# Chinese and Japanese put no space between words, so each of their characters counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
_COMMENT = re.compile(r"(^|\s)#.*")
_NOT_UTF8 = re.compile("[\0\udc80-\udcff]")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


class DenyList:
    """Whole words, in any case. Any spaces or punctuation can part the words of a phrase."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        #: The words of each entry, with the punctuation at its two ends, as in `.net` or `c++`.
        self._entries: dict[tuple[str, ...], set[tuple[str, str]]] = {}
        #: The lengths of the entries, in words, by their last word.
        self._lengths: dict[str, set[int]] = {}
        for entry in map(_composed, entries):
            found = list(_WORD.finditer(entry))
            if found:
                words = tuple(word[0].casefold() for word in found)
                ends = entry[: found[0].start()], entry[found[-1].end() :]
                self._entries.setdefault(words, set()).add(ends)
                self._lengths.setdefault(words[-1], set()).add(len(words))

    def __bool__(self) -> bool:
        return bool(self._entries)

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        recent: deque[re.Match[str]] = deque(maxlen=max(map(len, self._entries), default=0))
        for last in _WORD.finditer(text):
            recent.append(last)
            for length in self._lengths.get(last[0].casefold(), ()):
                run = list(recent)[-length:]
                start, end = run[0].start(), last.end()
                ends = self._entries.get(tuple(word[0].casefold() for word in run), ())
                if any(text.endswith(a, 0, start) and text.startswith(z, end) for a, z in ends):
                    yield start, end

    def lines(self, text: str) -> list[int]:
        """The number of each line on which a hit starts. The time is linear in the text."""
        text, line, done = _composed(text), 1, 0
        numbers = []
        for start, _ in sorted(self._spans(text)):
            line, done = line + text.count("\n", done, start), start
            numbers.append(line)
        return list(dict.fromkeys(numbers))

    def mask(self, text: str) -> str:
        """The text with `***` in the place of each hit."""
        text, done = _composed(text), 0
        parts = []
        for start, end in sorted(self._spans(text)):
            if start >= done:
                parts += [text[done:start], "***"]
            done = max(done, end)
        return "".join(parts) + text[done:]


def locate(named: str | None = None) -> str | None:
    """The path of the list, or None if nobody named one and the default file is not there."""
    if named is None and not os.environ.get(VARIABLE):
        default = paths.home("deny-list.txt")
        return default if os.path.lexists(default) else None
    return os.path.abspath(os.path.expanduser(os.environ[VARIABLE] if named is None else named))


def load(path: str) -> DenyList:
    """One word or phrase a line. A # at the start of a line or after a space starts a comment."""
    try:
        text = files.read(path)
    except OSError as error:
        raise BuilderError(
            f"The deny-list {path} cannot be read: {error.strerror}.",
            "Put a text file there, with one word or phrase a line, or name another file.",
            wrong_call=True,
        ) from error
    entries = [_COMMENT.sub("", line).strip().lstrip("\ufeff") for line in text.split("\n")]
    for number, entry in enumerate(entries, 1):
        place = f"Line {number} of the deny-list {path}"
        if _NOT_UTF8.search(entry):
            raise BuilderError(f"{place} is not UTF-8.", "Save the file as UTF-8.", wrong_call=True)
        if entry and not _WORD.search(entry):
            raise BuilderError(
                f"{place} has no letter or digit.", "Remove that line.", wrong_call=True
            )
    return DenyList(entries)
