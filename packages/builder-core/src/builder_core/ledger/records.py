"""Add and find records. A reader sees the ledger and the outbox as one."""

from __future__ import annotations

from builder_core import ledger
from builder_core.errors import BuilderError
from builder_core.ledger import damage, folders, outbox, store
from builder_core.ledger.record import Record
from builder_core.system import cache
from builder_core.text import payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ALWAYS = (float("-inf"), float("inf"))


def insert(*records: Record) -> None:
    """Write to the ledger itself. A record that is there already is not added again."""
    notes = folders.notes(records)
    rows = [
        (r.id, r.kind, r.repository, r.topic, r.at, payload.dumps(r.data))
        for r in (*records, *notes)
    ]
    with store.writing() as db:
        db.executemany("DELETE FROM records WHERE id = ?", [(note.id,) for note in notes])
        db.executemany(
            "INSERT OR IGNORE INTO records (id, kind, repository, topic, at, data)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            rows,
        )
    if any(record.kind in ("decision", "link") for record in records):
        cache.put(*ledger.DECIDED, "", keep=None)


def collect(cwd: str) -> None:
    """Move the outbox into the ledger. The ids make that happen once, even after a crash."""
    waiting = outbox.waiting(cwd)
    if waiting:
        insert(*waiting)
    for record in waiting:
        outbox.remove(record, cwd)


def add(record: Record, cwd: str) -> str | None:
    """Keep a record. If it went to the outbox, return the sentence that says so."""
    try:
        insert(record)
    except store.UnavailableError as error:
        try:
            place = outbox.put(record, cwd)
        except OSError as failure:
            raise BuilderError(
                f"Nothing is recorded: this folder is not writable ({failure.strerror}). "
                + error.cause,
                error.fix,
            ) from failure
        trouble = error.cause if isinstance(error, store.ReadOnlyError) else str(error)
        return f"{trouble} A later hook moves the record to the ledger. {outbox.WAITS_IN}{place}"
    return None


class Reader:
    """The records that a command or hook in one folder can see. Use it as `with Reader(cwd)`.

    It holds a read lock, so the block must not write, and must not wait for anything slow.
    """

    def __init__(self, cwd: str) -> None:
        # The outbox comes first. A record that a hook moves meanwhile is then seen, not missed.
        self._waiting = outbox.waiting(cwd)
        self._folders: dict[str, list[str]] = {}

    def __enter__(self) -> Reader:
        self._transaction = store.reading()
        self._db = self._transaction.__enter__()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._transaction.__exit__(kind, error, trace)

    def folders(self, repository: str) -> list[str]:
        """Each folder under which the ledger can hold this repository's work. Its own is first."""
        if repository not in self._folders:
            self._folders[repository] = folders.same(self._db, repository)
        return self._folders[repository]

    def find(
        self,
        kind: str,
        topic: str | None = None,
        repository: str = "",
        limit: int = -1,
        *,
        holding: str = "",
        without: str = "",
        during: tuple[float, float] | None = None,
    ) -> list[Record]:
        """The newest first. With no topic, those of every topic.

        `holding` and `without` each name a plain word that is a whole key or value in the data.
        The work of each folder of the repository counts. `during` gives a start and an end, and
        leaves out the other folders, because each has its own times.
        """
        is_shared = repository and kind in folders.SHARED_KINDS and not during
        words = {f'"{word}"': has for word, has in ((holding, True), (without, False)) if word}
        found = [
            record
            for folder in (self.folders(repository) if is_shared else [repository])
            for record in self._find(kind, topic, folder, limit, words, during or _ALWAYS)
        ]
        found.sort(key=lambda record: record.at, reverse=True)
        return found if limit < 0 else found[:limit]

    def _find(
        self,
        kind: str,
        topic: str | None,
        repository: str,
        limit: int,
        words: dict[str, bool],
        during: tuple[float, float],
    ) -> list[Record]:
        where = "kind = ? AND repository = ?" + ("" if topic is None else " AND topic = ?")
        values = (kind, repository) if topic is None else (kind, repository, topic)
        where += " AND at >= ? AND at < ?"
        where += "".join(f" AND {'' if has else 'NOT '}instr(data, ?)" for has in words.values())
        query = f"SELECT * FROM records WHERE {where} ORDER BY at DESC"
        found = {r.id: r for r in self._whole(query, (*values, *during, *words), limit)}
        for record in (each for each in self._waiting if during[0] <= each.at < during[1]):
            if (record.kind, record.repository, record.topic)[: len(values)] == values and all(
                (word in payload.dumps(record.data)) == has for word, has in words.items()
            ):
                found[record.id] = record
        return list(found.values())

    def _whole(self, query: str, values: tuple[object, ...], limit: int) -> list[Record]:
        """At least `limit` records, if there are so many. A damaged row does not count."""
        asked = limit
        while True:
            # With no LIMIT, sqlite3 reads on to the next match, which can be past all older rows.
            rows = self._db.execute(f"{query} LIMIT ?", (*values, asked)).fetchall()
            whole = list(filter(None, map(damage.record_of, rows)))
            if len(whole) >= limit or len(rows) < asked:
                return whole
            asked *= 2

    def sift(self, kind: str, repository: str, wants: Callable[[str, str], bool]) -> list[Record]:
        """As `find`, but it decodes only those whose id and JSON text pass the test."""
        query = "SELECT * FROM records WHERE kind = ? AND repository = ?"
        found = {}
        for folder in self.folders(repository):
            for row in self._db.execute(query, (kind, folder)):
                if wants(row["id"], str(row["data"])) and (record := damage.record_of(row)):
                    found[record.id] = record
            found.update(
                {r.id: r for r in self._waiting if (r.kind, r.repository) == (kind, folder)}
            )
        return sorted(found.values(), key=lambda record: -record.at)

    def latest(self, kind: str, topic: str | None = None, repository: str = "") -> Record | None:
        return next(iter(self.find(kind, topic, repository, limit=1)), None)
