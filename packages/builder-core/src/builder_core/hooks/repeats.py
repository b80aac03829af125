"""Answer once where a harness runs two copies of one hook."""

from __future__ import annotations

import hashlib
import os
import time

from builder_core.system import files, paths

#: The two copies run together. A later event with the same key is a new event.
_WINDOW_SECONDS = 10


def is_repeat(key: str) -> bool:
    folder = paths.cache("answered")
    mark = os.path.join(folder, hashlib.sha256(key.encode("utf-8", "replace")).hexdigest())
    try:
        files.make_private_folder(folder)
        for name in files.names(folder):
            _expire(os.path.join(folder, name))
        os.close(os.open(mark, os.O_CREAT | os.O_EXCL, 0o600))
    except OSError as error:  # in a read-only home, two answers are better than none
        return isinstance(error, FileExistsError) and os.path.isfile(mark)
    return False


def _expire(mark: str) -> None:
    try:
        if time.time() - os.path.getmtime(mark) > _WINDOW_SECONDS:
            os.unlink(mark)
    except FileNotFoundError:  # the other copy did it
        pass
