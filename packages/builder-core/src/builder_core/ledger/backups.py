"""Copy the ledger to a file, and put a copy back."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing

from builder_core import ledger
from builder_core.errors import BuilderError
from builder_core.ledger import pruning, store
from builder_core.system import cache, files, paths


def make(target: str) -> None:
    # A new file in one of these folders could switch builder off, with no yes from the person.
    own = map(os.path.realpath, (paths.home(), paths.data(), paths.cache()))
    if any(paths.is_within(os.path.realpath(target), folder) for folder in own):
        raise BuilderError(f"{target} is in one of builder's own folders.", "Name another place.")
    if os.path.lexists(target):
        raise BuilderError(f"{target} is there already.", "Name a new file.")
    if not os.path.exists(store.path()):
        raise BuilderError(f"There is no ledger at {store.path()}.", "Record something first.")
    with store.reading() as db:
        store.check_pages(db)
        try:
            store.copy(db, target)
        except (OSError, sqlite3.DatabaseError) as error:
            cause = getattr(error, "strerror", error)
            raise BuilderError(f"Cannot write {target}: {cause}.", "Name another place.") from error


def _load(source: str, staged: sqlite3.Connection) -> None:
    from urllib.parse import quote

    fix = "Name a file that `builder ledger backup` wrote."
    if not os.path.isfile(source):
        raise BuilderError(f"{source} is not a file.", fix)
    address = f"file:{quote(os.fsencode(os.path.realpath(source)))}?mode=ro"
    try:
        with closing(sqlite3.connect(address, uri=True, isolation_level=None)) as db:
            db.execute("BEGIN")
            store.check_pages(db)
            if not store.format_of(db, source):
                raise sqlite3.DatabaseError("it has none of the tables")
            db.backup(staged)
        store.migrate(staged)
        for table in ("records", "rules", "holds", "sends"):
            staged.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchall()
    except sqlite3.DatabaseError as error:
        raise BuilderError(
            f"{source} is not a whole ledger: {error}.",
            f"{fix} For an SQL dump, first run `sqlite3 NEW.db < DUMP`.",
        ) from error


def _overwrite(staged: sqlite3.Connection, kept: str | None) -> None:
    """One lock covers both copies, so no hook's record falls between them."""
    with closing(store.connect(store.path(), ledger.lock_wait_seconds)) as live:
        live.execute("BEGIN EXCLUSIVE")
        live.execute("PRAGMA locking_mode = EXCLUSIVE")
        live.commit()
        if kept:
            store.check_pages(live)
            store.copy(live, kept)
        staged.backup(live)
        live.execute("PRAGMA journal_mode = DELETE").fetchall()


def restore(source: str) -> str | None:
    """Return the path that keeps the replaced ledger, if there was one."""
    with closing(store.connect("")) as staged:  # SQLite keeps it in a temporary file
        _load(source, staged)
        try:
            kept = store.backup_path("replaced") if os.path.exists(store.path()) else None
            store.create()
            try:
                _overwrite(staged, kept)
            except sqlite3.DatabaseError as error:
                if not kept or not isinstance(store.explain(error), store.DamagedError):
                    raise
                os.replace(store.path(), kept)
                files.remove(store.path() + "-journal")
                store.create()
                _overwrite(staged, None)
        except (OSError, sqlite3.DatabaseError) as error:
            raise store.explain(error) from error
    pruning.forget_progress()
    cache.put(*ledger.DECIDED, "", keep=None)
    return kept
