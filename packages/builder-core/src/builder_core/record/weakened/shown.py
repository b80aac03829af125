"""The weakened tests of a piece of work, each with its recorded reason."""

from __future__ import annotations

import re
from typing import Any

from builder_core.errors import BuilderError
from builder_core.record.tree import Tree
from builder_core.record.weakened import base as bases
from builder_core.record.weakened import changes
from builder_core.record.weakened.compare import Finding
from builder_core.record.work import Work
from builder_core.system import git
from builder_core.text.masking import mask
from builder_core.text.quoting import one_line, quoted

_SECONDS = 30
_MOST_LINES = 50
_KINDS = {
    "test-removed": "test removed",
    "assertion-removed": "assertion removed",
    "skip": "new skip",
    "only": "other tests left out",
    "tautology": "assertion that cannot fail",
    "check-loosened": "check loosened",
}


def reason(finding: Finding, work: Work) -> str | None:
    """From the newest decision that names the file or the test. `a.py::b` names only the test."""
    path = finding.path
    tails = [path, *(path[at + 1 :] for at, letter in enumerate(path) if letter == "/")]
    names = [rf"(?<![\w/.-])(?:\./|/\S*/)?{re.escape(tail)}(?!\w|::)" for tail in tails]
    # A name such as "test" or "works" is also a plain word.
    if finding.name and not re.fullmatch(r"[A-Z]?[a-z]+", finding.name):
        names.append(rf"(?<!\w){re.escape(finding.name)}(?!\w)")
    for decision in reversed(work.decisions):
        text, why = decision.data["text"], decision.data["why"]
        if re.search("|".join(names), f"{text}\n{why}", re.I):
            return f"{text.rstrip('.')}: {why}"
    return None


def fields(finding: Finding, work: Work) -> dict[str, Any]:
    texts = {"text": one_line(mask(finding.text), 200), "name": mask(finding.name) or None}
    return {**finding._asdict(), **texts, "reason": reason(finding, work)}


def of_work(work: Work, base: str = "") -> dict[str, Any]:
    """The keys `weakened`, and `weakened_unknown` with the cause if builder cannot tell."""
    found: list[Finding] = []
    cause, repo = None, work.line.found
    try:
        if repo:
            tree = Tree(repo, _SECONDS, whole=False)
            paths = list(tree.dirty)
            if tree.head:
                base = base or bases.of(work, repo.root, tree.head)
                listing = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, tree.head)
                paths += git.output(repo.root, *listing, seconds=_SECONDS).split("\0")
            found = changes.findings(changes.read(repo.root, base, paths, _SECONDS), _SECONDS)
    except BuilderError as error:
        cause = error.cause
    return {"weakened": [fields(each, work) for each in found], "weakened_unknown": cause}


def place(row: dict[str, Any]) -> str:
    inside = f" in {quoted(row['name'], 80)}" if row["name"] not in (None, row["text"]) else ""
    where = f"{one_line(row['path'])}:{row['line']}"
    return f"{where}: {_KINDS[row['kind']]}{inside}: {quoted(row['text'], 120)}"


def lines(data: dict[str, Any]) -> list[str]:
    """For a reader, from the keys that `of_work` gives. Empty if there is nothing to say."""
    if data.get("weakened_unknown"):
        return [f"Unknown. {data['weakened_unknown']}"]
    rows = sorted(data.get("weakened", []), key=lambda row: bool(row["reason"]))
    said = [
        f"{place(row)}. "
        + (f"Reason: {one_line(row['reason'], 600)}" if row["reason"] else "No reason is recorded.")
        for row in rows[:_MOST_LINES]
    ]
    if len(rows) > _MOST_LINES:
        said.append(f"And {len(rows) - _MOST_LINES} more. `builder report --json` lists them.")
    return said
