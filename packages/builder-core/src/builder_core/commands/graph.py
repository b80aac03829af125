"""`builder graph`"""

from __future__ import annotations

import argparse
import os
import shlex

from builder_core.basics import repository, times
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import printable
from builder_core.commands import keeping, output
from builder_core.habits.graph import freshness, register
from builder_core.habits.graph.register import Graph
from builder_core.ledger.records import Reader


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
    found = freshness.check(graph)
    is_gone = found.state == freshness.GONE
    return {
        "path": graph.path,
        **found._asdict(),
        "commit": graph.commit,
        "registered": times.to_rfc3339(graph.at) if graph.at else None,
        "refresh": None if is_gone else freshness.refresh_command(graph),
        "then": shlex.join(["builder", "graph", "remove" if is_gone else "add", graph.path]),
    }


def _text(row: dict[str, object]) -> str:
    lines = [f"{row['state']:<9}{row['path']}: {row['cause']}"]
    if row["state"] == freshness.GONE:
        lines.append(f"  Forget it: {row['then']}")
    elif row["state"] != freshness.FRESH:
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
    commit = freshness.head(found.root)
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
    output.report(options, rows, "\n".join(map(_text, rows)) or empty)
    return 0
