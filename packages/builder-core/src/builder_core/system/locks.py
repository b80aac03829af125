"""Let one process at a time work on something."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from builder_core.system import files


def _take(descriptor: int, seconds: float | None) -> None:
    start = time.monotonic()
    while True:
        try:
            return fcntl.flock(
                descriptor, fcntl.LOCK_EX | (0 if seconds is None else fcntl.LOCK_NB)
            )
        except BlockingIOError as error:
            if time.monotonic() - start > (seconds or 0):
                raise TimeoutError("another process holds the lock") from error
            time.sleep(0.02)


@contextmanager
def held(
    folder: str, name: str = "", *, seconds: float | None = None, shared_with_children: bool = False
) -> Iterator[None]:
    """Wait for the lock, or raise TimeoutError after that time.

    With no name it is on the folder itself, so it leaves no file. With `shared_with_children`, a
    program that outlives a killed command keeps the lock, and the next command waits for it.
    """
    if name:
        files.make_private_folder(folder)
    flags = os.O_RDWR | os.O_CREAT if name else os.O_RDONLY
    descriptor = os.open(os.path.join(folder, name), flags, 0o600)
    os.set_inheritable(descriptor, shared_with_children)
    is_cut = False
    try:
        _take(descriptor, seconds)
        yield
    except KeyboardInterrupt:
        is_cut = True
        raise
    finally:
        if not is_cut:  # a service that a child left running must not keep it
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
