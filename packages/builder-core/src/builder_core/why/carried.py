"""Link a decision's file to the code that came in the same commit. Any clone can do that."""

from __future__ import annotations

import os
from typing import Any

from builder_core.config import DECISION_FILE
from builder_core.record.turn_rule import is_code
from builder_core.system import git
from builder_core.system.repository import Repository
from builder_core.why import history
from builder_core.why.decision import Decision, Link

#: A larger commit tells nothing about any one of its files.
_MOST_FILES = 40
_SECONDS = 20
_BATCH = 1000


def _log(repo: Repository, *words: str) -> list[history.Change]:
    return list(history.changes(git.output(repo.root, *history.LOG, *words, seconds=_SECONDS)))


def refreshed(repo: Repository, folder: str, known: dict[str, Any]) -> dict[str, Any]:
    """The links by file name, and the commit up to which they are known. Only new commits count."""
    head = git.commit(repo.root, "HEAD")
    if not head or head == known.get("head"):
        return known
    seen = [f"^{known['head']}"] if known else []
    # The first commit of a shallow clone seems to add each file.
    asked = ("--diff-filter=A", "--min-parents=1", "--ignore-missing", head, *seen)
    added = {
        os.path.basename(change.path): change.commit
        for change in reversed(_log(repo, *asked, "--", f":(literal){folder}"))
        if change.path.endswith(DECISION_FILE)
    }
    code: dict[str, list[Link]] = {commit: [] for commit in added.values()}
    commits = list(code)
    for start in range(0, len(commits), _BATCH):
        for each in _log(repo, "--no-walk", *commits[start : start + _BATCH], "--"):
            if each.blob and is_code(each.path) and each.path != "builder.json":
                code[each.commit].append(Link(each.path, None, "", each.commit, True, each.blob))
    new = {name: code[id] if len(code[id]) <= _MOST_FILES else [] for name, id in added.items()}
    return {"head": head, "links": {**known.get("links", {}), **new}}


def is_open(decision: Decision) -> bool:
    """Whether nobody named its code."""
    return decision.file.endswith(DECISION_FILE) and all(k.inferred for k in decision.links)


def linked(decision: Decision, known: dict[str, Any]) -> Decision:
    rows = known.get("links", {}).get(decision.file.rpartition("/")[2], ())
    own = {link.path for link in decision.links}
    more = tuple(Link(*row) for row in rows if row[0] not in own)
    return decision._replace(links=decision.links + more) if more else decision
