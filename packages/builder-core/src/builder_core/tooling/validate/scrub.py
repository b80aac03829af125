"""No word of the deny-list is in a file, a file's name, a commit message or the title."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from builder_core.basics import denylist, paths
from builder_core.basics.errors import BuilderError
from builder_core.tooling.validate.commits import Message
from builder_core.tooling.validate.finding import Finding
from builder_core.tooling.validate.tree import Tree

_HIT = "holds an entry of the deny-list."


def load(root: Path, named: str | None) -> tuple[denylist.DenyList, str | None]:
    """The list, and the cause if there is nothing to scrub for."""
    path = denylist.locate(named)
    if path is None:
        cause = f"there is no deny-list. Name one with --deny-list or {denylist.VARIABLE}."
        return denylist.DenyList(), cause
    denied = denylist.load(path)
    if paths.is_within(os.path.realpath(path), os.path.realpath(root)):
        raise BuilderError(
            f"The deny-list {denied.mask(path)} is inside the repository, where a commit can "
            "publish it.",
            f"Move it outside, such as to {paths.home('deny-list.txt')}.",
            wrong_call=True,
        )
    return denied, None if denied else f"the deny-list {path} has no entry."


def check(tree: Tree, messages: list[Message], denied: denylist.DenyList) -> Iterator[Finding]:
    if not denied:
        return
    for name in tree.names:
        if denied.lines(name):
            yield Finding(name, f"The path {_HIT}", "Rename it.")
        path = tree.root / name
        # For a symbolic link, git stores the path that it holds.
        for line in denied.lines(os.readlink(path) if path.is_symlink() else tree.text(name)):
            yield Finding(f"{name}:{line}", f"The line {_HIT}", "Reword it.")
    for place, text in messages:
        for line in denied.lines(text):
            yield Finding(place, f"Line {line} of the message {_HIT}", "Reword it.")
