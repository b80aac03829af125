"""Records that wait in the worktree, because a sandbox lets a command write only there."""

from __future__ import annotations

import os
import time

from builder_core.system import files, repository
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.ledger.record import Record

_FOLDER = os.path.join(".builder", "outbox")
WAITS_IN = "It waits in "
_MAX_BYTES = 1_000_000
#: The fields that readers depend on, for each kind that the outbox can carry.
_KINDS: dict[str, dict[str, type]] = {
    "answer": {"verdict": str},
    "channel": {"name": str},
    "reach": {"digest": str},
    "goal": {"for": str, "outcome": str, "non_goals": list},
    "done": {},
    "base": {"head": str},
    "decision": {"text": str, "why": str, "by": str},
    "proof": {"command": str, "key": str, "exit": int},
    "role": {"role": str, "lane": str},
    "usage": {"minutes": int},
    "intake-setting": {"value": str},
    "intake-seen": {"ids": list, "is_seen": bool},
    "graph": {"commit": str, "command": str},
}


def has_fields(kind: str, data: dict[str, object]) -> bool:
    return all(isinstance(data.get(key), type) for key, type in _KINDS.get(kind, {}).items())


def folder(cwd: str) -> str:
    return os.path.join(repository.project_root(cwd), _FOLDER)


def _names(place: str) -> list[str]:
    if not os.path.isdir(place) or os.path.realpath(place) != place:
        return []
    return [name for name in files.names(place) if name.endswith(".json")]


def with_files(cwd: str, output: str) -> list[str]:
    """The folders whose outbox has files: this one, and one that a command's output names.

    A command can run in a repository below the session's folder, and then uses that outbox.
    """
    named = output.rpartition(WAITS_IN)[2].partition(_FOLDER)[0] if WAITS_IN in output else ""
    places = [cwd, named] if named.startswith("/") and named.isprintable() else [cwd]
    return [place for place in places if _names(folder(place))]


def put(record: Record, cwd: str) -> str:
    place = folder(cwd)
    files.make_ignored_folder(place)
    files.write(os.path.join(place, f"{record.id}.json"), payload.dumps(vars(record)))
    return place


def _untracked(place: str, names: list[str]) -> list[str]:
    """A clone must not be able to put records into the ledger."""
    from builder_core.system import git

    found = repository.find(place)
    if found is None:
        return names
    if os.path.join(found.root, _FOLDER) != place:  # the folder is a submodule
        return []
    listed = git.output(found.root, "ls-files", "-z", "--", ":(icase).builder")
    tracked = {os.path.basename(path).lower() for path in listed.split("\0")}
    return [name for name in names if name.lower() not in tracked]


def _read(path: str) -> Record | None:
    """None for a file that is not a record which this version knows. That file stays."""
    from builder_core.ledger.record import Record

    try:
        if os.path.islink(path) or not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:
            return None
        record = Record(**payload.loads(files.read(path)))
        texts = (record.kind, record.topic, record.repository, record.id)
        "".join(texts).encode()
        record.at = min(float(record.at), time.time())
        is_whole = record.at > 0 and isinstance(record.data, dict)
        is_whole = is_whole and record.kind in _KINDS and has_fields(record.kind, record.data)
    except (OSError, ValueError, TypeError, KeyError, OverflowError):
        return None
    return record if is_whole and os.path.basename(path) == f"{record.id}.json" else None


def waiting(cwd: str) -> list[Record]:
    place = folder(cwd)
    read = {name: _read(os.path.join(place, name)) for name in _names(place)}
    records = {name: record for name, record in read.items() if record}
    return [records[name] for name in _untracked(place, list(records))] if records else []


def remove(record: Record, cwd: str) -> None:
    files.remove(os.path.join(folder(cwd), f"{record.id}.json"))
