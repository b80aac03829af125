"""Bring the index of summaries up to date with the logs."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

from builder_core.basics import repository
from builder_core.basics.errors import BuilderError
from builder_core.basics.masking import mask
from builder_core.basics.quoting import one_line
from builder_core.basics.transcripts import Log, Provider, Summary
from builder_core.habits.sessions.catalog_text import plain
from builder_core.ledger import index, index_summaries
from builder_core.ledger.index import Index
from builder_core.ledger.index_summaries import Entry

#: It gets the bytes that are done, and the bytes in all.
Progress = Callable[[int, int], None]

_TITLE_CHARACTERS = 200


class Source(NamedTuple):
    provider: Provider
    logs: list[Log]


class Problem(NamedTuple):
    harness: str
    #: None if the harness's logs could not be listed.
    path: str | None
    cause: str

    def __str__(self) -> str:
        what = self.path or f"the sessions of {self.harness}"
        return one_line(f"builder could not read {what}: {self.cause}", 1000)


class Reading(NamedTuple):
    harness: str
    log: Log
    summary: Summary
    repository: str | None
    problem: str | None


def cause(error: Exception) -> str:
    if isinstance(error, BuilderError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}."
    return f"Its adapter failed with {one_line(mask(repr(error)), 200)}."


def repository_of(folder: str | None) -> str | None:
    try:
        found = repository.find(folder) if folder else None
    except (OSError, ValueError):
        return None
    return found.id if found else None


def _update(db: Index, harness: str, reader: Provider, log: Log, old: Entry | None) -> str | None:
    """Returns why the log could not be read."""
    earlier, has_more = old.summary if old else None, True
    while has_more:
        try:
            summary = reader.summarize(log, earlier)
            title = summary.title and one_line(mask(plain(summary.title)), _TITLE_CHARACTERS)
        except Exception as error:  # one bad log must not hide the others
            return cause(error)
        earlier = dataclasses.replace(summary, title=title or None)
        has_more = bool(summary.requests and summary.requests.has_more)
        place = repository_of(summary.cwd) or (old.repository if old else None)
        entry = Entry(harness, "" if has_more else log.stamp, earlier, place, None)
        index_summaries.put(db, index_summaries.key(harness, log), entry)
    return None


def _reading(harness: str, log: Log, entry: Entry | None, problem: str | None) -> Reading:
    if entry is None:
        return Reading(harness, log, Summary(), None, problem)
    entry.summary.tokens = entry.spent or entry.summary.tokens
    return Reading(harness, log, entry.summary, entry.repository, problem)


def read(sources: dict[str, Source], progress: Progress | None) -> list[Reading]:
    """A reading of each log. Only what has changed since the last call is read from disk."""
    logs = {
        index_summaries.key(harness, log): (harness, log)
        for harness, source in sources.items()
        for log in source.logs
    }

    def refresh(db: Index) -> list[Reading]:
        index_summaries.start_from_kept(db)
        known = index_summaries.entries(db)
        for name, entry in known.items():
            if entry.harness in sources and name not in logs:
                index_summaries.drop(db, name)
        stale = [n for n, (_, log) in logs.items() if n not in known or known[n].stamp != log.stamp]
        done, total, problems = 0, sum(logs[name][1].size for name in stale), {}
        for name in stale:
            harness, log = logs[name]
            if progress:
                progress(done, total)
            problems[name] = _update(db, harness, sources[harness].provider, log, known.get(name))
            done += log.size
            db.save_now_and_then()
        if index_summaries.add_up(db) or stale:
            known.clear()
            known = index_summaries.entries(db)
        return [_reading(*logs[name], known.get(name), problems.get(name)) for name in logs]

    return index.use(index_summaries.LAYOUT, refresh)
