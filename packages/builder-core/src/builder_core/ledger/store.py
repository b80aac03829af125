"""Open the ledger for one transaction, and turn each SQLite error into a cause and a fix.

The ledger keeps SQLite's rollback journal, because a sandbox cannot read a database in WAL mode.
"""

from __future__ import annotations

import os
import sqlite3
import time

from builder_core import ledger
from builder_core.errors import BuilderError
from builder_core.ledger import formats
from builder_core.system import files, paths


class UnavailableError(BuilderError):
    """The ledger cannot be used now. builder has not changed it."""


class ReadOnlyError(UnavailableError):
    """The usual state inside a sandbox."""


class DamagedError(UnavailableError):
    """The file is not a whole database."""


def path() -> str:
    return paths.home("ledger.db")


def explain(error: Exception) -> UnavailableError:
    # Python 3.9 gives only SQLite's message, not its code.
    said = str(error)
    if "locked" in said:
        ledger.lock_wait_seconds = 0  # one wait is enough
        return UnavailableError(
            f"Another program has locked the ledger {path()}.",
            "Close that program, then try again.",
        )
    if "full" in said or "disk I/O" in said or "No space" in said:
        return UnavailableError(
            f"The disk failed while builder used the ledger {path()}: {said}.",
            "Make room on that disk, then try again.",
        )
    if isinstance(error, OSError) or "readonly" in said or "unable to open" in said:
        return ReadOnlyError(
            f"The ledger {path()} is read-only here.",
            "Run the command outside the sandbox, or give yourself write access to that folder.",
        )
    return DamagedError(
        f"The ledger {path()} is damaged: {said}.",
        "Run `builder ledger restore FILE` with a backup, or move it aside to start a new one. "
        "The .recover command of sqlite3 can often save its content.",
    )


def _stamp(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _lists_formats(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'formats'").fetchone())


def format_of(db: sqlite3.Connection, name: str = "") -> int:
    version = _stamp(db)
    if not version and _lists_formats(db):  # an SQL dump leaves out the stamp
        version = db.execute("SELECT max(version) FROM formats").fetchone()[0] or 0
    if version > formats.CURRENT:
        # Harnesses can run different builder versions. A newer one says who can still use its work.
        query = "SELECT 1 FROM formats WHERE version = ? AND oldest_reader <= ?"
        if not _lists_formats(db) or not db.execute(query, (version, formats.CURRENT)).fetchone():
            raise UnavailableError(
                f"A newer builder wrote the ledger {name or path()}, in format {version}.",
                f"Upgrade builder on this harness: this version reads format {formats.CURRENT}.",
            )
    return version


def migrate(db: sqlite3.Connection) -> None:
    start = format_of(db)
    for version, (oldest_reader, statements) in enumerate(formats.MIGRATIONS[start:], start + 1):
        for statement in statements:
            db.execute(statement)
        db.execute("INSERT INTO formats VALUES (?, ?)", (version, oldest_reader))
    if _stamp(db) < max(start, formats.CURRENT):
        db.execute(f"PRAGMA user_version = {max(start, formats.CURRENT)}")


def _text(raw: bytes) -> str | bytes:
    """One row that is not UTF-8 must not fail the query for the others."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw


def connect(target: str, wait: float = 0) -> sqlite3.Connection:
    return sqlite3.connect(target, timeout=wait, isolation_level=None)


def _make_private_file(name: str) -> None:
    """SQLite would make it readable to all."""
    os.close(os.open(name, os.O_CREAT | os.O_RDWR, 0o600))


def create() -> None:
    files.make_private_folder(paths.home())
    if not os.path.exists(path()):
        _make_private_file(path())


def backup_path(reason: str) -> str:
    files.make_private_folder(paths.home("backups"))
    when = time.strftime("%Y%m%d-%H%M%S")
    return paths.home("backups", f"{when}-{reason}-{os.urandom(2).hex()}.db")


def copy(db: sqlite3.Connection, target: str) -> None:
    """The target appears whole, or not at all."""
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    _make_private_file(draft)
    other = connect(draft)
    try:
        db.backup(other)
        other.close()
        os.replace(draft, target)
    finally:
        other.close()
        files.remove(draft)


class _Transaction:
    def __init__(self, write: bool, wait: float | None) -> None:
        self._write = write
        self._wait = ledger.lock_wait_seconds if wait is None else wait
        self._db: sqlite3.Connection | None = None

    def _begin_write(self) -> sqlite3.Connection:
        create()
        self._db = connect(path(), self._wait)
        self._db.execute("BEGIN IMMEDIATE")
        if 0 < (start := format_of(self._db)) < formats.CURRENT:
            reader = connect(path(), self._wait)  # SQLite copies from no connection that writes
            try:
                copy(reader, backup_path(f"format-{start}"))
            finally:
                reader.close()
        migrate(self._db)
        return self._db

    def _begin_read(self) -> sqlite3.Connection:
        self._db = connect(path() if os.path.exists(path()) else ":memory:", self._wait)
        self._db.execute("BEGIN")
        if format_of(self._db) < formats.CURRENT:
            # A reader never writes, so it migrates a copy. The next writer migrates the file.
            older, self._db = self._db, connect(":memory:")
            older.backup(self._db)
            older.close()
            migrate(self._db)
        return self._db

    def __enter__(self) -> sqlite3.Connection:
        try:
            db = self._begin_write() if self._write else self._begin_read()
        except (sqlite3.DatabaseError, OSError, UnavailableError) as error:
            if self._db:
                self._db.close()
            if isinstance(error, UnavailableError):
                raise
            raise explain(error) from error
        db.row_factory, db.text_factory = sqlite3.Row, _text
        return db

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        assert self._db
        try:
            if error is None:
                self._db.commit()
            elif isinstance(error, sqlite3.DatabaseError):
                raise error
        except sqlite3.DatabaseError as failure:
            raise explain(failure) from failure
        finally:
            self._db.close()


def reading(wait: float | None = None) -> _Transaction:
    """`with reading() as db`. A ledger that is not there reads as an empty one."""
    return _Transaction(False, wait)


def writing(wait: float | None = None) -> _Transaction:
    """`with writing() as db`. All of the block is stored, or none of it.

    `wait` replaces the seconds that this process waits for a lock.
    """
    return _Transaction(True, wait)


def check_pages(db: sqlite3.Connection) -> None:
    found = db.execute("PRAGMA quick_check(1)").fetchone()[0]
    if found != "ok":
        raise sqlite3.DatabaseError(" ".join(found.split()))


def check() -> None:
    """Read every page, and raise UnavailableError for any fault."""
    with reading() as db:
        check_pages(db)
