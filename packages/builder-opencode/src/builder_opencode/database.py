"""opencode's database, read-only. It also holds credentials, so only named columns can be read."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from builder_core.harness import MAX_LINE_BYTES, BuilderError, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WAIT_SECONDS = 1.0
_COLUMNS = {
    "session": ("id", "parent_id", "directory", "time_created", "time_updated"),
    "message": ("id", "session_id", "time_created", "time_updated", "data"),
    "part": ("id", "session_id", "message_id", "time_updated", "data"),
    "session_v2": ("id", "parent_id", "directory", "time_created", "time_updated"),
    "session_message": ("id", "session_id", "type", "seq", "time_created", "time_updated", "data"),
    "session_part": ("session_id", "message_id", "ordinal", "time_updated", "data"),
    "sqlite_master": ("name",),
}
# octet_length does not load the value that it measures.
_SIZE = "octet_length(data)" if sqlite3.sqlite_version_info >= (3, 43) else "length(data)"
#: The JSON of a message or a part. It is NULL if it is too long to hold in memory.
DATA = f"CASE WHEN {_SIZE} <= {MAX_LINE_BYTES} THEN data END"


def path() -> str:
    """A relative OPENCODE_DB starts at opencode's data folder."""
    folder = paths.xdg("XDG_DATA_HOME", "~/.local/share", "opencode")
    return os.path.join(folder, os.environ.get("OPENCODE_DB") or "opencode.db")


def _authorize(action: int, table: str | None, column: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_READ and not (
        table in _COLUMNS and column in ("", *_COLUMNS[table])
    ):
        return sqlite3.SQLITE_DENY
    return sqlite3.SQLITE_OK


@contextmanager
def opened(file: str) -> Iterator[sqlite3.Connection]:
    """Each query in the block sees the same state, while opencode goes on writing."""
    from urllib.parse import quote  # slow to import, and many machines have no such database

    os.stat(file)  # SQLite's message is the same for a file that is gone and for a sandbox
    address = f"file://{quote(os.fsencode(file))}?mode=ro"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS)) as db:
            db.text_factory = lambda raw: raw.decode("utf-8", "replace")
            db.set_authorizer(_authorize)
            db.execute("BEGIN")
            yield db
    except sqlite3.Error as error:
        cause = f"opencode's database {file} cannot be read: {error}."
        raise BuilderError(cause, _fix(str(error))) from error


def _fix(error: str) -> str:
    if "locked" in error:
        return "Try again when the program that locks it is done."
    if any(sign in error for sign in ("unable to open", "readonly", "disk I/O")):
        return "Run this outside the sandbox: a reader of a WAL database must write in its folder."
    return "Check that opencode can open it. If it can, upgrade builder."


def parse(data: object) -> dict[str, Any] | None:
    try:
        value = json.loads(data) if isinstance(data, (str, bytes)) else None
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def seconds(milliseconds: object) -> float | None:
    if isinstance(milliseconds, (int, float)) and 0 < milliseconds < 2**47:
        return milliseconds / 1000
    return None
