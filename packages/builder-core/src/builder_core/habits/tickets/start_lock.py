"""One start or clean at a time in a repository. The system frees the lock of a killed command."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from builder_core.basics import files
from builder_core.basics.repository import Repository
from builder_core.habits.tickets import claims


@contextmanager
def held(repo: Repository) -> Iterator[None]:
    # The guard locks the folder of the claims itself, and must never wait for a checkout.
    place = os.path.dirname(claims.folder(repo))
    files.make_private_folder(place)
    lock = os.open(os.path.join(place, "tickets.lock"), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)
