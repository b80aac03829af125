"""What a push makes public: each subject is conventional, and nothing holds a denied word."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from builder_core.config import Project
from builder_core.dev.validate.tree import Finding, Tree
from builder_core.errors import BuilderError
from builder_core.guards import denylist
from builder_core.system import git, paths
from builder_core.text import conventional

_HIT = "holds an entry of the deny-list."
_LOG = ("log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %B")


class Message(NamedTuple):
    place: str
    text: str


def messages(root: Path, revisions: str | None) -> list[Message]:
    """With no range, all of HEAD's history that this clone has."""
    if revisions is None:
        # --ignore-missing gives an empty log before the first commit.
        log = git.output(str(root), *_LOG, "--ignore-missing", "HEAD", "--", seconds=120)
    else:
        result = git.run(str(root), *_LOG, "--end-of-options", revisions, "--", seconds=120)
        if result.code != 0:
            raise BuilderError(
                f"git does not know the range `{revisions}`.",
                "Give two commits as A..B. In a shallow clone, run `git fetch --unshallow` first.",
                wrong_call=True,
            )
        log = result.out
    records = (record.partition(" ") for record in log.split("\0") if record)
    return [Message(f"commit {commit[:12]}", text) for commit, _, text in records]


def check(root: Path, found: list[Message]) -> Iterator[Finding]:
    markers = Project(str(root)).markers().kinds
    for place, text in found:
        if problem := conventional.problem(text, markers):
            cause, _, fix = problem.partition(". ")
            yield Finding(place, cause + ".", fix)


def load_deny_list(root: Path, named: str | None) -> tuple[denylist.DenyList, str | None]:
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


def check_scrub(
    tree: Tree, messages: list[Message], denied: denylist.DenyList
) -> Iterator[Finding]:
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
