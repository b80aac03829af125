"""Open an index in the cache. It holds only what can be made again, so no fault in it is fatal."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import NamedTuple, TypeVar

from builder_core.errors import BuilderError
from builder_core.system import files, locks, paths

Result = TypeVar("Result")

Database = sqlite3.Connection
#: A job lets these pass, so that `use` can repair the index.
Fault = sqlite3.DatabaseError

_WAIT_SECONDS = 3.0
_SAVE_SECONDS = 1.0
#: SQLite's words for a fault of the place, and not of the file. Python 3.9 gives no error code.
_NOT_DAMAGE = ("locked", "readonly", "unable to open", "full", "disk I/O")


class Layout(NamedTuple):
    file: str
    #: Raise it when the tables change, or what a provider puts in them.
    version: int
    tables: str


class DamageError(sqlite3.DatabaseError):
    """A row does not hold what builder wrote."""


class Index:
    def __init__(self, db: Database, kept: Database | None = None) -> None:
        self.db = db
        #: The file, when it can be read but not written. `db` is then an empty scratch index.
        self.kept = kept
        self._saved = time.monotonic()

    def save_now_and_then(self) -> None:
        """Call this between logs, so that a pass that is cut short keeps its work."""
        if time.monotonic() - self._saved > _SAVE_SECONDS:
            self.db.commit()
            self._saved = time.monotonic()


def storable(text: str) -> str:
    """JSON and file names can hold half of a character, which SQLite refuses."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def _version(db: Database) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    return version


def _create(db: Database, layout: Layout) -> None:
    db.executescript(f"BEGIN; {layout.tables}; PRAGMA user_version = {layout.version}; COMMIT")


def _in_file(path: str, layout: Layout, job: Callable[[Index], Result]) -> Result:
    if not os.path.exists(path):  # SQLite would make it readable to all
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as db:
        db.execute("PRAGMA synchronous = OFF")
        if _version(db) == 0:
            _create(db, layout)
        elif _version(db) != layout.version:
            raise DamageError("another version")
        with db:
            return job(Index(db))


def _in_scratch(layout: Layout, job: Callable[[Index], Result], kept: Database | None) -> Result:
    # The empty name is a private file that SQLite deletes. Unlike :memory:, it bounds memory.
    with closing(sqlite3.connect("")) as db:
        _create(db, layout)
        return job(Index(db, kept))


def use(layout: Layout, job: Callable[[Index], Result]) -> Result:
    """Run the job on the index. After a fault, the job runs again from its start."""
    path = paths.cache(layout.file)
    # One process at a time updates or replaces the file. The next finds the work done.
    only_writer = locks.held(*os.path.split(f"{path}.lock"), seconds=_WAIT_SECONDS)
    with suppress(OSError, sqlite3.DatabaseError), only_writer:
        try:
            return _in_file(path, layout, job)
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if any(words in str(error) for words in _NOT_DAMAGE):
                raise
        files.remove(path)
        files.remove(f"{path}-journal")
        return _in_file(path, layout, job)
    return use_a_copy(layout, job)


def use_a_copy(layout: Layout, job: Callable[[Index], Result]) -> Result:
    """Run the job on a scratch index. It can read the file, and leaves it as it is."""
    path = paths.cache(layout.file)
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
        address = "file:" + "".join(f"%{byte:02x}" for byte in os.fsencode(path)) + "?mode=ro"
        with closing(sqlite3.connect(address, timeout=_WAIT_SECONDS, uri=True)) as kept:
            if _version(kept) == layout.version:
                return _in_scratch(layout, job, kept)
    try:
        return _in_scratch(layout, job, None)
    except sqlite3.DatabaseError as error:
        if "fts5" in str(error):
            cause = "The SQLite of this Python has no FTS5, which search needs."
            raise BuilderError(cause, "Put another python3 first on PATH.") from error
        raise BuilderError(
            f"builder can keep its index neither in {path} nor in a temporary file: {error}.",
            "Make room on that disk, or set TMPDIR to a folder that you can write.",
        ) from error
