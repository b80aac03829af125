"""Compare a code graph with its checkout, and word the command that refreshes it."""

from __future__ import annotations

import json
import os
import re
import shlex
from typing import NamedTuple

from builder_core.basics import git
from builder_core.basics.errors import BuilderError
from builder_core.habits.graph.register import Graph

FRESH, STALE, GONE, UNKNOWN = "fresh", "stale", "gone", "unknown"


class Freshness(NamedTuple):
    state: str
    cause: str
    head: str | None = None
    #: The files that differ between the graph's commit and the head.
    changed_files: int | None = None


def head(path: str) -> str:
    result = git.run(path, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
    if result.code == 1:
        raise BuilderError(f"{path} has no commit.", "Make the first commit, then try again.")
    return (result.out if result.code == 0 else git.output(path, "rev-parse", "HEAD")).strip()


def _compare(graph: Graph) -> Freshness:
    now = head(graph.path)
    if not graph.commit or not re.fullmatch("[0-9a-f]{40,64}", graph.commit):
        return Freshness(UNKNOWN, "no commit is recorded for it", now)
    short = graph.commit[:7]
    if graph.commit == now:
        return Freshness(FRESH, f"the checkout is still at {short}", now, 0)
    if git.run(graph.path, "rev-parse", "--verify", "--quiet", f"{graph.commit}^{{tree}}").code:
        return Freshness(STALE, f"the repository no longer has commit {short}", now)
    names = git.output(graph.path, "diff-tree", "-r", "-z", "--name-only", graph.commit, now)
    count = names.count("\0")
    cause = f"{count or 'no'} file{'' if count == 1 else 's'} changed since {short}"
    return Freshness(STALE if count else FRESH, cause, now, count)


def check(graph: Graph) -> Freshness:
    try:
        os.stat(os.path.join(graph.path, ".git"))
        return _compare(graph)
    except (FileNotFoundError, NotADirectoryError):
        return Freshness(GONE, "no checkout is there")
    except (OSError, ValueError, BuilderError) as error:
        return Freshness(UNKNOWN, str(error))


def refresh_command(graph: Graph) -> str:
    """For a person or an agent to run. builder never runs it."""
    if graph.command:
        return f"cd {shlex.quote(graph.path)} && {graph.command}"
    arguments = json.dumps({"repo_path": graph.path}, ensure_ascii=not graph.path.isprintable())
    return shlex.join(["codebase-memory-mcp", "cli", "index_repository", arguments])
