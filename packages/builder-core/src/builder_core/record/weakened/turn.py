"""The tests that one turn weakened, and what the agent is told of them."""

from __future__ import annotations

from collections import Counter
from typing import Any

from builder_core.errors import BuilderError
from builder_core.record.line import Line
from builder_core.record.tree import Tree
from builder_core.record.weakened import base as bases
from builder_core.record.weakened import changes, copies, shown
from builder_core.record.weakened.compare import Change, Finding
from builder_core.record.work import Work
from builder_core.system import git

_SECONDS = 3
_MOST_TOLD = 5


def _commits(tree: Tree, head: str, began: float) -> tuple[str, list[str]]:
    """The commit before those that the turn wrote, and their files. A pull brings older ones."""
    base, paths = tree.head, []
    if head and tree.head not in ("", head):
        form = ("--first-parent", "--no-show-signature", "--no-renames", "--name-only", "-z")
        span = ("-n200", "--format=%x01%at %P", f"{head}..{tree.head}", "--")
        for row in git.output(tree.repo.root, "log", *form, *span).split("\1")[1:]:
            about, *names = row.split("\0")
            second, *parents = about.split()
            if int(second) < int(began) or not parents:
                break
            base = parents[0]
            paths += [name.lstrip("\n") for name in names] if len(parents) == 1 else []
    return base, paths


def _key(finding: Finding) -> Finding:
    return finding._replace(line=0)


def _findings(tree: Tree, start: dict[str, Any], changed: list[str]) -> tuple[str, list[Finding]]:
    base, paths = _commits(tree, start["head"], start.get("began", 0))
    now = changes.read(tree.repo.root, base, [*paths, *tree.dirty], _SECONDS)
    found = [each for each in changes.findings(now, _SECONDS) if each.path in changed]
    if not found:
        return base, []
    dirty = start["dirty"]
    then = [
        Change(path, old, text if (text := copies.read(dirty[path])) is not None else new)
        for path, old, new in now
        if path in dirty
    ]
    known = Counter(map(_key, changes.findings(then, _SECONDS)))
    known.subtract(map(_key, found))
    return base, [each for each in found if known[_key(each)] < 0]


def _unexplained(tree: Tree, start: dict[str, Any], changed: list[str]) -> list[str]:
    try:
        base, found = _findings(tree, start, changed)
    except BuilderError:  # the report has more time, and names the cause
        return []
    if not found:
        return []
    line = Line(tree.repo.root)
    if base:
        bases.note(line, base)
    work = Work(line)
    return [shown.place(shown.fields(each, work)) for each in found if not shown.reason(each, work)]


def news(tree: Tree, start: dict[str, Any], changed: list[str]) -> str:
    """Each place with no reason, or empty. `start` has the turn's first `head` and `dirty`."""
    places = _unexplained(tree, start, changed)
    more = f"; and {len(places) - _MOST_TOLD} more" if len(places) > _MOST_TOLD else ""
    return "; ".join(places[:_MOST_TOLD]) + more
