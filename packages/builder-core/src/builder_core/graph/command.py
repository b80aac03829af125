"""`builder graph`: register a code graph, and say whether it still matches its checkout."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
from typing import NamedTuple

from builder_core.commands import keeping, output
from builder_core.errors import BuilderError
from builder_core.graph import register
from builder_core.graph.register import Graph
from builder_core.ledger.records import Reader
from builder_core.system import git, repository
from builder_core.text import table, times
from builder_core.text.quoting import printable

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


def _command(text: str) -> str:
    if not text.isprintable():
        raise argparse.ArgumentTypeError("give one line of text")
    return text.strip() and keeping.stored_text(text)


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_json(parser)
    actions = parser.add_subparsers(dest="action", metavar="ACTION", help="default: report")
    add = actions.add_parser("add", help="record that the graph is at the current commit")
    add.add_argument(
        "--refresh",
        type=_command,
        metavar="COMMAND",
        help="the command to show for a refresh; default: the last one, else codebase-memory-mcp's",
    )
    for action in (add, actions.add_parser("remove", help="forget a graph")):
        action.add_argument("path", nargs="?", default=".", metavar="PATH", help="default: here")
        # With a default, this would undo a --json that comes before the action.
        action.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON"
        )


def _fields(graph: Graph) -> dict[str, object]:
    found = check(graph)
    is_gone = found.state == GONE
    return {
        "path": graph.path,
        **found._asdict(),
        "commit": graph.commit,
        "registered": times.to_rfc3339(graph.at) if graph.at else None,
        "refresh": None if is_gone else refresh_command(graph),
        "then": shlex.join(["builder", "graph", "remove" if is_gone else "add", graph.path]),
    }


def _text(rows: list[dict[str, object]]) -> str:
    lines = []
    heads = table.lines((str(row["state"]), f"{row['path']}: {row['cause']}") for row in rows)
    for first, row in zip(heads, rows):
        lines.append(first)
        if row["state"] == GONE:
            lines.append(f"  Forget it: {row['then']}")
        elif row["state"] != FRESH:
            lines += [f"  Refresh: {row['refresh']}", f"  Then:    {row['then']}"]
    return printable("\n".join(lines))


def _add(options: argparse.Namespace, known: dict[str, Graph]) -> None:
    found = repository.find(options.path) if os.path.isdir(options.path) else None
    if found is None:
        raise BuilderError(
            f"{os.path.abspath(options.path)} is not a folder of a git repository.",
            "Give the path of a checkout: `builder graph add PATH`.",
            wrong_call=True,
        )
    if not found.root.isprintable():
        raise BuilderError(f"The path {found.root!r} is not plain text.", "Rename the folder.")
    earlier = known[found.root].command if found.root in known else None
    command = earlier if options.refresh is None else options.refresh
    commit = head(found.root)
    graph = Graph(found.root, commit, command)
    record = register.added(graph)
    keeping.keep(record)
    graph.at = record.at
    output.report(options, _fields(graph), f"Registered the graph of {found.root} at {commit[:7]}.")


def _remove(options: argparse.Namespace, known: dict[str, Graph]) -> None:
    path = os.path.realpath(options.path)
    if path not in known and os.path.isdir(path):
        path = repository.project_root(path)
    if path not in known:
        raise BuilderError(f"No graph is registered for {path}.", "`builder graph` lists them.")
    keeping.keep(register.removed(path))
    output.report(options, {"removed": path}, printable(f"Forgot the graph of {path}."))


def run(options: argparse.Namespace) -> int:
    known = register.graphs(Reader(os.getcwd()))
    if options.action:
        (_add if options.action == "add" else _remove)(options, known)
        return 0
    rows = [_fields(graph) for graph in known.values()]
    empty = "No code graph is registered. Index a repository, then run `builder graph add` in it."
    output.report(options, rows, _text(rows) or empty)
    return 0
