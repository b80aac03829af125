"""The code of a working tree, apart from its prose and from what a run leaves behind."""

from __future__ import annotations

import hashlib
import os

from builder_core.record.tree import Tree
from builder_core.record.turn_rule import is_code

#: A run can make a file of any other kind, so a new one of those is not an edit.
_SOURCE_ENDINGS = tuple(
    f".{ending}"
    for ending in """
    py pyi js jsx mjs cjs ts tsx mts cts vue svelte go rs rb php java kt kts scala cs fs swift m mm
    c h cc cpp hpp ex exs erl hs ml clj dart lua pl r zig sh bash sql toml yaml yml ini cfg gradle
    """.split()  # noqa: SIM905
)
_OUTPUT_FOLDERS = frozenset(
    "build dist target out obj coverage node_modules .tox .nox .venv .build _build".split()  # noqa: SIM905
)
#: A runner brings these up to date before it runs anything.
_LOCK_ENDINGS = (".lock", "-lock.json", "-lock.yaml", "go.sum", ".tsbuildinfo")


def _path(row: bytes) -> str:
    return os.fsdecode(row.partition(b"\t")[2])


def fingerprint(tree: Tree) -> str:
    """It stays the same through an edit of prose."""
    usual = tuple(map(str.encode, _SOURCE_ENDINGS))  # this spares a large tree the slower test
    rows = [row for row in tree.rows() if row.endswith(usual) or is_code(_path(row))]
    return hashlib.sha256(b"\0".join(rows)).hexdigest()


def _is_source(tree: Tree, path: str) -> bool:
    if tree.committed.get(path) == "":  # the last commit does not have it
        return path.endswith(_SOURCE_ENDINGS) and _OUTPUT_FOLDERS.isdisjoint(path.split("/"))
    return is_code(path) and not path.endswith(_LOCK_ENDINGS)


def changed_after(tree: Tree, when: float) -> str:
    """One source file that was written after that time, or else empty."""
    for path in map(_path, tree.rows()):
        place = os.path.join(tree.repo.root, path)
        try:
            is_newer = os.lstat(place).st_ctime > when
        except OSError:
            continue
        if is_newer and _is_source(tree, path) and not os.path.isdir(place):
            return path
    return ""
