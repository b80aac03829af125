"""Bring the index of summaries up to date with the logs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from builder_core.errors import BuilderError
from builder_core.harness.transcripts import Log, Provider, Summary
from builder_core.sessions.index import store, summaries, usage
from builder_core.sessions.index.store import Index
from builder_core.sessions.index.summaries import Entry
from builder_core.sessions.safe_text import holds_secret, safe
from builder_core.system import repository
from builder_core.text.quoting import one_line

Item = TypeVar("Item")
Result = TypeVar("Result")

#: It gets the bytes that are done, and the bytes in all.
Progress = Callable[[int, int], None]

_TITLE_CHARACTERS = 200
_SHARED_PASS_BYTES = 20_000_000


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
    return f"Its adapter failed with {one_line(safe(repr(error)), 200)}."


def repository_of(folder: str | None) -> str | None:
    try:
        return repository.repository_of(folder)
    except (OSError, ValueError):
        return None


class _Job(NamedTuple):
    name: str
    harness: str
    reader: Provider
    log: Log
    old: Entry | None


def _summarize(job: _Job, earlier: Summary | None = None) -> Summary | str:
    """The summary, or why there is none."""
    if earlier is None and job.old and job.old.summary.resume:
        earlier = job.old.summary
    try:
        return job.reader.summarize(job.log, earlier)
    except Exception as error:  # one bad log must not hide the others
        return cause(error)


def share(
    work: Callable[[Item], Result], items: list[Item], size: Callable[[Item], int]
) -> Iterator[tuple[Item, Result]]:
    """In any order. With many bytes to read, the cores share the work."""
    if sum(map(size, items)) < _SHARED_PASS_BYTES:
        return ((item, work(item)) for item in items)
    from builder_core.sessions import workers  # a repeat `list` has no time for it

    return workers.each(work, sorted(items, key=size, reverse=True))


def _store(db: Index, job: _Job, summary: Summary | str) -> str | None:
    """Returns why the log could not be read."""
    while isinstance(summary, Summary):
        title = one_line(safe(summary.title or ""), _TITLE_CHARACTERS) or None
        resume = {} if holds_secret(summary.resume) else summary.resume
        stored = summary.replace(title=title, resume=resume)
        place = repository_of(summary.cwd) or (job.old.repository if job.old else None)
        has_more = summary.requests and summary.requests.has_more
        entry = Entry(job.harness, "" if has_more else job.log.stamp, stored, place, None)
        summaries.put(db, job.name, entry)
        if not has_more:
            return None
        summary = _summarize(job, summary)
    return summary


def _reading(harness: str, log: Log, entry: Entry | None, problem: str | None) -> Reading:
    if entry is None:
        return Reading(harness, log, Summary(), None, problem)
    entry.summary.tokens = entry.spent or entry.summary.tokens
    return Reading(harness, log, entry.summary, entry.repository, problem)


def read(
    sources: dict[str, Source],
    progress: Progress | None,
    *,
    stores: bool = True,
    needs_usage: Callable[[list[Reading]], list[tuple[str, Log]]] = lambda _: [],
) -> list[Reading]:
    """A reading of each log. Only what has changed since the last call is read from disk."""
    logs = {
        summaries.key(harness, log): (harness, log)
        for harness, source in sources.items()
        for log in source.logs
    }

    def refresh(db: Index) -> list[Reading]:
        summaries.start_from_kept(db)
        known = summaries.entries(db)
        for name, entry in known.items():
            if entry.harness in sources and name not in logs:
                summaries.drop(db, name)
        stale = [
            _Job(name, harness, sources[harness].provider, log, known.get(name))
            for name, (harness, log) in logs.items()
            if name not in known or known[name].stamp != log.stamp
        ]
        done, total, problems = 0, sum(job.log.size for job in stale), {}
        for job, summary in share(_summarize, stale, lambda job: 0 if job.old else job.log.size):
            problems[job.name] = _store(db, job, summary)
            db.save_now_and_then()
            done += job.log.size
            if progress:
                progress(done, total)
        if summaries.add_up(db) or stale:
            known.clear()
            known = summaries.entries(db)
        readings = [_reading(*logs[name], known.get(name), problems.get(name)) for name in logs]
        # Only now: in a sandbox, the index is a scratch copy that ends with this job.
        for name in {summaries.key(*each) for each in needs_usage(readings)} & known.keys():
            if known[name].spent is not None:
                known[name].summary.usage = usage.of(db, name)
        return readings

    return (store.use if stores else store.use_a_copy)(summaries.LAYOUT, refresh)
