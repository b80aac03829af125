"""The checkouts that have a code graph. Session start reads this, so it imports nothing slow."""

from __future__ import annotations

import os

from builder_core.ledger import older
from builder_core.ledger.record import Record
from builder_core.ledger.records import Reader
from builder_core.system import files

_KIND = "graph"


class Graph:
    def __init__(
        self, path: str, commit: str | None, command: str | None, at: float | None = None
    ) -> None:
        self.path = path
        #: None for a line of the older list, which holds only a path.
        self.commit = commit
        #: The person's own command that refreshes it.
        self.command = command
        self.at = at


def added(graph: Graph) -> Record:
    return Record(_KIND, graph.path, {"commit": graph.commit, "command": graph.command or ""})


def removed(path: str) -> Record:
    return Record(_KIND, path, {"commit": "", "command": ""})


def _listed() -> list[str]:
    listing = older.to_read("code-graph/repos.txt")
    lines = (line.strip() for line in files.read(listing).splitlines()) if listing else ()
    paths = (line for line in lines if line.startswith(("/", "~")) and "\0" not in line)
    return [os.path.realpath(os.path.expanduser(path)) for path in paths]


def graphs(records: Reader, paths: set[str] | None = None) -> dict[str, Graph]:
    """Each graph by its path, or only those at some paths. A record overrides the older list."""
    found = {p: Graph(p, None, None) for p in _listed() if paths is None or p in paths}
    with records as reader:
        if paths is None:
            newest = reader.find(_KIND)
        else:
            newest = [record for path in paths for record in reader.find(_KIND, path, limit=1)]
    for record in reversed(newest):
        commit, command = record.data["commit"], record.data["command"]
        found[record.topic] = Graph(record.topic, commit, command or None, record.at)
    return {path: graph for path, graph in sorted(found.items()) if graph.commit != ""}
