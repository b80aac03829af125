"""The files in a ticket's worktree that git does not hold, and that are still no one's work."""

from __future__ import annotations

import filecmp
import os

from builder_core.system import files, paths
from builder_core.text import payload, synced
from builder_core.tickets import worktree
from builder_core.tickets.claims import Ticket
from builder_core.tickets.clean.files import covers
from builder_core.tickets.written import Written


class Copies:
    """What a start or a sync wrote and nobody changed, and what the main checkout also has."""

    def __init__(self, ticket: Ticket) -> None:
        self._root, self._main = ticket.worktree, worktree.main_checkout(ticket)
        self._written = Written(ticket)
        try:
            lock = payload.decode(os.fsencode(files.read(os.path.join(self._root, synced.LOCAL))))
        except (OSError, ValueError):
            lock = {}
        self._synced = payload.table(lock, "files")

    def _is_synced(self, name: str, path: str) -> bool:
        record = payload.table(self._synced, name)
        if record.get("kind") == "file" and os.path.isfile(path):
            return record.get("hash") == synced.of_text(files.read_exact(path))
        return name in (synced.LOCAL, f"{synced.LOCAL_FOLDER}/.gitignore")

    def _is_in_main(self, name: str, path: str) -> bool:
        if self._main is None:
            return False
        other = os.path.join(self._main, name)
        are_links = os.path.islink(path) and os.path.islink(other)
        if are_links and os.readlink(path) == os.readlink(other):
            return True
        if paths.is_within(os.path.realpath(other), self._root):  # a link to the only copy
            return False
        return os.path.realpath(path) == os.path.realpath(other) or filecmp.cmp(path, other, False)

    def covers(self, name: str) -> bool:
        """For a folder, all that is in it."""
        name = name.rstrip("/")
        path = os.path.join(self._root, name)
        try:
            if os.path.isdir(path) and not os.path.islink(path):
                inside = (f"{name}/{each}" for each in os.listdir(path))
                return all(covers(self._root, each) or self.covers(each) for each in inside)
            is_own = self._written.covers(name) or self._is_synced(name, path)
            return is_own or self._is_in_main(name, path)
        except OSError:
            return False
