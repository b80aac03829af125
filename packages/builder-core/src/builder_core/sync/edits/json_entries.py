"""Bring builder's entries in a JSON file up to date."""

from __future__ import annotations

from typing import Any

from builder_core.sync import lock
from builder_core.sync.edits import json_text
from builder_core.sync.edits.json_text import Node
from builder_core.sync.lock import Owned, Record
from builder_core.sync.wants import Drift, Entry, Want, state

Path = tuple[str, ...]


def holds(value: Any, mark: str) -> bool:
    if isinstance(value, (dict, list)):
        inner = value.values() if isinstance(value, dict) else value
        return any(holds(part, mark) for part in inner)
    return isinstance(value, str) and mark in value


class _Document:
    def __init__(self, text: str, record: Record) -> None:
        self.record = record
        paths = [owned.path for owned in record.entries]
        self.added_to = {path[:depth] for path in paths for depth in range(len(path) + 1)}
        self.set(text)

    def set(self, text: str) -> None:
        self.text, self.top = text, json_text.parse(text)

    def at(self, path: Path) -> Node | None:
        return json_text.find(self.top, path)

    def copies(self, path: Path, mark: str) -> list[Node]:
        """A merge can leave an item twice."""
        node = self.at(path)
        if node is None or not mark:
            return [node] if node else []
        values = ((item, json_text.value(self.text, item)) for item in node.children)
        return [i for i, v in values if (v == mark if isinstance(v, str) else holds(v, mark))]

    def container(self, path: Path, bracket: str) -> Node:
        if self.at(path) is None:
            if path:
                parent = self.container(path[:-1], "{")
                self.set(json_text.add(self.text, parent, path[-1], {} if bracket == "{" else []))
            else:
                self.set(json_text.add_top(self.text))
            self.record.containers = sorted({*self.record.containers, path})
        node = self.at(path)
        if node is None or node.bracket != bracket:
            what = "an object" if bracket == "{" else "a list"
            raise ValueError(f'"{".".join(path)}" is not {what}')
        return node

    def make_room(self, path: Path) -> None:
        """A container that has Prettier's layout keeps it. Each other one keeps its own."""
        node = self.at(path)
        if node and path not in self.added_to and json_text.laid_out(self.text, node) == self.text:
            self.record.laid_out = sorted({*self.record.laid_out, path})
            self.set(json_text.laid_out(self.text, node, is_open=True) or self.text)
        self.added_to.add(path)

    def add(self, entry: Entry) -> None:
        for depth in range(len(entry.path)):
            self.make_room(entry.path[:depth])
        if entry.mark and (self.container(entry.path, "[").children or entry.value == entry.mark):
            self.make_room(entry.path)
        if entry.mark:
            parent, key = self.container(entry.path, "["), None
        else:
            parent, key = self.container(entry.path[:-1], "{"), entry.path[-1]
        self.set(json_text.add(self.text, parent, key, entry.value))

    def remove(self, parent: Path, node: Node) -> None:
        self.set(json_text.remove(self.text, self.at(parent) or node, node))

    def _is_bare(self, node: Node) -> bool:
        """It holds nothing, not even a comment."""
        return bool(node.bracket) and not self.text[node.start + 1 : node.end - 1].strip()

    def lay_out(self) -> None:
        """A container closes again when builder's last entry has left it."""
        record = self.record
        for path in sorted(record.laid_out, key=len, reverse=True):
            is_in_use = any(owned.path[: len(path)] == path for owned in record.entries)
            if (node := self.at(path)) and (node.bracket == "[" or not is_in_use):
                self.set(json_text.laid_out(self.text, node) or self.text)
            record.laid_out = [one for one in record.laid_out if one != path or is_in_use]

    def prune(self) -> None:
        record = self.record
        for path in sorted(filter(None, record.containers), key=len, reverse=True):
            if (node := self.at(path)) and self._is_bare(node):
                self.remove(path[:-1], node)
        record.containers = [path for path in record.containers if self.at(path)]
        if record.entries or self.top is None:
            return
        # What the person has added to a file that builder made can need the header.
        if not record.created or all(child.key in record.header for child in self.top.children):
            for key in record.header:
                if node := self.at((key,)):
                    self.remove((), node)
        if () in record.containers and self._is_bare(self.top):
            self.set(json_text.remove_top(self.text, self.top))


def edit(name: str, text: str, record: Record, want: Want) -> tuple[str, list[Drift]]:
    """Also updates the record. Raises ValueError for a file that it cannot edit."""
    if len(text) > json_text.MAX_BYTES:
        raise ValueError("it is larger than 1 MB")
    document, drifts = _Document(text, record), []
    recorded = {(owned.path, owned.mark): owned.hash for owned in record.entries}
    ours = {(owned.path, owned.mark, owned.hash) for owned in record.entries}  # two, after a merge
    wanted = {(entry.path, entry.mark): entry for entry in reversed(want.entries)}
    record.entries = []
    for key, value in want.header:
        if document.at((key,)) is None and want.entries:
            document.add(Entry((key,), value))
            record.header = sorted({*record.header, key})
            drifts.append(Drift("missing", name, key))
    for path, mark in dict.fromkeys([*reversed(wanted), *recorded]):
        entry, before = wanted.get((path, mark)), recorded.get((path, mark))
        shown = [mark] if mark.endswith(")") else mark.split()[-1:]
        label = ": ".join([".".join(path), *shown])
        while len(nodes := document.copies(path, mark)) > 1:
            first, last = (json_text.value(document.text, node) for node in (nodes[0], nodes[-1]))
            drifts.append(Drift("orphaned" if first == last else "hand-edited", name, label))
            document.remove(path, nodes[-1])
        value = json_text.value(document.text, nodes[0]) if nodes else None
        if nodes and entry and before is None and not mark:
            drifts += entry.clash(name, value)
            continue
        after = lock.of_value(entry.value) if entry else None
        actual = lock.of_value(value) if nodes else None
        if found := state(actual if (path, mark, actual) in ours else before, actual, after):
            drifts.append(Drift(found, name, label))
            if entry and nodes:
                document.set(json_text.replace(document.text, nodes[0], entry.value))
            elif entry:
                document.add(entry)
            else:
                document.remove(path if mark else path[:-1], nodes[0])
        if after:
            record.entries.append(Owned(path=path, mark=mark, hash=after))
    document.prune()
    if drifts:
        document.lay_out()
    return document.text, drifts
