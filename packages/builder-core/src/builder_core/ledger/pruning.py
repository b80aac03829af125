"""Drop what nothing needs after a month: expired holds, and the output in receipts."""

from __future__ import annotations

import os
import time

from builder_core.ledger import damage, store
from builder_core.system import cache
from builder_core.text import payload

KEEP_DAYS = 30
#: One step is short, because each other hook waits for its lock.
_STEP = 1000
#: A hook that waits for the lock looks at least this often.
_PAUSE_SECONDS = 0.1
#: The time of the newest receipt that a step has seen, and whether that step was the last.
_PROGRESS = ("pruned", "ledger")


def _step(since: float, wait: float | None) -> tuple[int, int, float | None]:
    """The holds and outputs that it dropped, and where to go on. None at the end."""
    from builder_core.ledger import holds  # it loads slowly, and most starts take no step

    old = time.time() - KEEP_DAYS * cache.DAY
    with store.writing(wait) as db:
        dropped = holds.drop_before(db, old, _STEP)
        rows = db.execute(
            "SELECT id, kind, repository, topic, at, data FROM records WHERE rowid IN"
            " (SELECT rowid FROM records WHERE kind = 'proof' AND at > ? AND at < ?"
            " ORDER BY at LIMIT ?)",
            (since, old, _STEP),
        ).fetchall()
        short = [
            (*row[:5], payload.dumps({**record.data, "tail": ""}))
            for row in rows
            if (record := damage.record_of(row)) and record.data.get("tail")
        ]
        # An UPDATE would leave each short row alone on its page. This frees the pages.
        db.executemany(
            "REPLACE INTO records (id, kind, repository, topic, at, data)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            short,
        )
    since = max((row["at"] for row in rows), default=since)
    is_done = max(dropped, len(rows)) < _STEP
    cache.save(*_PROGRESS, {"since": since, "is_done": is_done}, keep=None)
    return dropped, len(short), None if is_done else since


def step_if_due() -> None:
    """For a hook: once a day, or each time while old rows are left. It waits for no lock."""
    progress, last = cache.load(*_PROGRESS), cache.made(*_PROGRESS) or 0
    is_due = not progress.get("is_done") or abs(time.time() - last) > cache.DAY
    if is_due and os.path.exists(store.path()):
        _step(progress.get("since", 0), 0)


def everything() -> tuple[int, int]:
    """Also give the free pages back to the disk. Return the counts of holds and outputs."""
    since: float | None = 0
    all_holds = all_outputs = 0
    while since is not None:
        dropped, outputs, since = _step(since, None)
        all_holds, all_outputs = all_holds + dropped, all_outputs + outputs
        time.sleep(_PAUSE_SECONDS if since else 0)
    with store.writing() as db:
        db.commit()
        db.execute("VACUUM")
    return all_holds, all_outputs


def forget_progress() -> None:
    cache.take(*_PROGRESS)
