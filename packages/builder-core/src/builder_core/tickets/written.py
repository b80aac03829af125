"""The ignored files that builder copied into a ticket's worktree, or that its setup made."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable

from builder_core.system import files
from builder_core.text import payload
from builder_core.tickets import worktree
from builder_core.tickets.claims import Ticket
from builder_core.undo import caches


def _digest(path: str) -> str | None:
    try:
        if os.path.islink(path):
            return f"link to {os.readlink(path)}"
        if not os.path.isfile(path):
            return None
        digest = hashlib.sha256()
        with open(path, "rb") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
        return digest.hexdigest()
    except OSError:
        return None


class Written:
    """The list is in git's registration of the worktree, so the two go together."""

    def __init__(self, ticket: Ticket) -> None:
        self._root, place = ticket.worktree, worktree.registration(ticket)
        self._path = os.path.join(place, "builder-written.json") if place else ""
        try:
            self._digests = payload.decode(os.fsencode(files.read(self._path)))
        except (OSError, ValueError):  # each file then counts as the writer's work
            self._digests = {}

    def covers(self, name: str) -> bool:
        """Whether a file, or all in a folder, is as builder left it. The name is from the root."""
        name = name.rstrip("/")
        path = os.path.join(self._root, name)
        if os.path.isdir(path) and not os.path.islink(path):
            inside = (f"{name}/{each}" for each in files.names(path))
            return caches.is_folder(path) or all(map(self.covers, inside))
        return bool(self._digests.get(name)) and self._digests[name] == _digest(path)

    def add(self, names: Iterable[str]) -> None:
        new = {name: _digest(os.path.join(self._root, name)) for name in names}
        if new and self._path:
            self._digests.update(new)
            files.write(self._path, payload.dumps(self._digests))
