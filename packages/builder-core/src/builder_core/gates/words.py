"""Where a change adds a word from the deny-list: in a line or in a path."""

from __future__ import annotations

from builder_core.gates import IN_HOOK
from builder_core.guards.denylist import DenyList
from builder_core.system import git
from builder_core.text.patch import PATCH, PLAIN, hunks

NEW_PATHS = [*PLAIN, "--name-only", "-z", "--no-renames", "--diff-filter=A"]


def places(words: DenyList, patch: str, new_paths: str) -> list[str]:
    found = [f"the path {path}" for path in new_paths.split("\0") if words.lines(path)]
    for path, first, text in hunks(patch):
        found += [f"{path}, line {first + n - 1}" for n in words.lines(text)]
    return found


def _added(folder: str, words: DenyList, verb: list[str], *revisions: str) -> list[str]:
    calls = [[*verb, *form, *revisions, "--"] for form in (PATCH, NEW_PATHS)]
    return places(words, *git.outputs(folder, calls, **IN_HOOK))


def committed(folder: str, words: DenyList, commit: str) -> list[str]:
    return _added(folder, words, ["diff-tree", "-r", "-c", "--root", "--no-commit-id"], commit)


def staged(folder: str, words: DenyList, merged: list[str]) -> list[str]:
    """In a merge, only what no parent has is new."""
    found = _added(folder, words, ["diff", "--cached"])
    for parent in merged:
        also = set(_added(folder, words, ["diff", "--cached"], parent))
        found = [place for place in found if place in also]
    return found
