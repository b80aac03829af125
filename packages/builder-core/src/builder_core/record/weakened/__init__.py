"""Tests that a change made weaker, found from its diff with no model.

The prompt hook asks `can_weaken` about each uncommitted file, so this file stays light.
"""

from __future__ import annotations

import os

SETTINGS = "builder.json"
#: A larger file is generated, or is data.
MAX_FILE_BYTES = 1_000_000
_ENDINGS = {
    "python": "py",
    "script": "js jsx mjs cjs ts tsx mts cts",
    "go": "go",
    "rust": "rs",
    "ruby": "rb",
    "java": "java kt",
    "csharp": "cs",
    "php": "php",
    "swift": "swift",
    "elixir": "ex exs",
}
_LANGUAGES = {ending: name for name, endings in _ENDINGS.items() for ending in endings.split()}
_NOT_OURS = {"node_modules", "vendor", "third_party", "testdata", "site-packages"}


def language(path: str) -> str | None:
    is_ours = _NOT_OURS.isdisjoint(path.split("/"))
    return _LANGUAGES.get(path.rpartition(".")[2].lower()) if is_ours else None


def has_tests(path: str) -> bool:
    """Whether a file with this name can hold tests. Rust keeps them beside the code."""
    name = language(path)
    if name in (None, "rust", "go"):
        return name == "rust" or (name == "go" and path.endswith("_test.go"))
    if not any(part in path.lower() for part in ("test", "spec", ".cy.", "e2e")):
        return False  # the quick answer for most files
    words = "".join(c if c.islower() else f" {c.lower()}" if c.isalpha() else " " for c in path)
    marks = {"test", "tests", "spec", "specs", "conftest", "cy"}
    return not marks.isdisjoint(words.split()) or "e2e" in path


def can_weaken(path: str) -> bool:
    return path == SETTINGS or has_tests(path)


def text_of(root: str, path: str) -> str | None:
    """Empty for a file that is not there. None for a link, or one too large or closed to read."""
    path = os.path.join(root, path)
    try:
        if os.path.islink(path) or not os.path.isfile(path):
            return None if os.path.lexists(path) else ""
        with open(path, "rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError:
        return None
    return raw.decode("utf-8", "replace") if len(raw) <= MAX_FILE_BYTES else None
