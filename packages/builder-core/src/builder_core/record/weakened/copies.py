"""Uncommitted test files as a turn found them. What they held then is not that turn's doing."""

from __future__ import annotations

from builder_core.record.weakened import can_weaken, text_of
from builder_core.system import cache

_GROUP = "test-copies"
_MOST_FILES = 40


def _key(entry: str) -> str:
    return "".join(filter(str.isalnum, entry))[-64:]


def keep(root: str, dirty: dict[str, str]) -> None:
    """`dirty` has each file's entry, as `Tree` gives it."""
    paths = [path for path, entry in dirty.items() if entry and can_weaken(path)][:_MOST_FILES]
    for path in paths:
        if cache.made(_GROUP, _key(dirty[path])):
            cache.touch(_GROUP, _key(dirty[path]))
        elif text := text_of(root, path):
            cache.put(_GROUP, _key(dirty[path]), text)


def read(entry: str) -> str | None:
    return cache.read(_GROUP, _key(entry)) if entry else ""
