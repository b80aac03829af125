"""One start or clean at a time in a repository."""

from __future__ import annotations

import fcntl
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from builder_core.basics import files
from builder_core.basics.errors import BuilderError
from builder_core.basics.repository import Repository
from builder_core.habits.tickets import claims
from builder_core.habits.tickets.start_worktree import SECONDS

_QUIET_SECONDS = 1
_HOLDER = "another ticket start or clean, or the git process of a killed one"


def _got(lock: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.02)
        else:
            return True
    return False


@contextmanager
def held(repo: Repository) -> Iterator[None]:
    """git outlives a killed command. It inherits the lock, so the next command waits for it."""
    # The guard locks the folder of the claims itself, and must never wait for a checkout.
    place = os.path.dirname(claims.folder(repo))
    files.make_private_folder(place)
    path = os.path.join(place, "tickets.lock")
    lock = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    os.set_inheritable(lock, True)
    git_has_ended = True
    try:
        if not _got(lock, _QUIET_SECONDS):
            fix = f"If none runs, delete {path} and try again."
            print(f"Waiting for {_HOLDER}. {fix}", file=sys.stderr)
            if not _got(lock, SECONDS):
                raise BuilderError(f"The wait for {_HOLDER} took over {SECONDS} s.", fix)
        yield
    except KeyboardInterrupt:
        git_has_ended = False
        raise
    finally:
        if git_has_ended:  # a service that a git hook started has inherited the lock too
            fcntl.flock(lock, fcntl.LOCK_UN)
        os.close(lock)
