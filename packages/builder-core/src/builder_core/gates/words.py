"""Where a change adds a word from the deny-list: in a line or in a path."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from builder_core.gates import IN_HOOK
from builder_core.guards.denylist import DenyList
from builder_core.system import git

_PLAIN = [
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--ignore-submodules=none",
]
PATCH = [*_PLAIN, "-p", "-U0", "-M", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"]
NEW_PATHS = [*_PLAIN, "--name-only", "-z", "--no-renames", "--diff-filter=A"]


def _path(header: str) -> str:
    name = header.removeprefix("+++ ").removesuffix("\t")
    if name.startswith('"'):  # git writes it as a C string
        name = os.fsdecode(os.fsencode(name[1:-1]).decode("unicode_escape").encode("latin-1"))
    return name.removeprefix("b/")


def _hunks(patch: str) -> Iterator[tuple[str, int, list[str]]]:
    """A path, a first line number and lines. A line that some parent has is empty."""
    path, first, parents = "", 0, 0
    lines: list[str] = []
    for line in [*patch.split("\n"), "diff "]:
        if line.startswith(("diff ", "@@")):
            if lines:
                yield path, first, lines
            header = re.match(r"@(@+) [^+]*\+(\d+)", line)
            parents, first = (len(header[1]), int(header[2])) if header else (0, 0)
            lines = []
        elif not parents:
            path = _path(line) if line.startswith("+++ ") else path
        elif "-" not in line[:parents] and not line.startswith("\\"):
            lines.append(line[parents:] if line.startswith("+" * parents) else "")


def places(words: DenyList, patch: str, new_paths: str) -> list[str]:
    found = [f"the path {path}" for path in new_paths.split("\0") if words.lines(path)]
    for path, first, lines in _hunks(patch):
        found += [f"{path}, line {first + n - 1}" for n in words.lines("\n".join(lines))]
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
