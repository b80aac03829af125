"""Find the sessions in which one turn holds some words."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import NamedTuple
from zlib import adler32, crc32

from builder_core.errors import BuilderError
from builder_core.harness.transcripts import Log, Position, Provider, Turn
from builder_core.sessions import catalog, refresh
from builder_core.sessions.catalog import Scan, Session
from builder_core.sessions.index import store, turns
from builder_core.sessions.index.store import Database, Index
from builder_core.sessions.index.summaries import key
from builder_core.sessions.index.turns import Match, State
from builder_core.sessions.refresh import Problem, Progress
from builder_core.sessions.safe_text import holds_secret, plain, safe
from builder_core.text.quoting import one_line

_EXCERPTS = 3
#: Of a longer text, the index has the start and the end.
_HEAD_CHARACTERS, _TAIL_CHARACTERS = 24_000, 8_000
#: A search that must skim logs a second time also indexes them for this long.
_INDEXING_SECONDS = 1.0
#: A log in which more than this can match is indexed whole. This bounds the memory.
_SKIMMED_CHARACTERS = 500_000


class Hit(NamedTuple):
    session: Session
    #: How many turns match, in the session and in its subagents.
    turns: int
    first: list[Match]


class Found(NamedTuple):
    #: Newest first. Only those within the limit have excerpts.
    hits: list[Hit]
    problems: list[Problem]


class _Place(NamedTuple):
    db: Database
    number: int


class _Job(NamedTuple):
    name: str
    harness: str
    reader: Provider
    log: Log
    state: State | None


def words_of(text: str) -> list[str]:
    words = [word for word in plain(text).split() if any(c.isalnum() for c in word)]
    if not text.strip():
        raise BuilderError("The search text is empty.", "Give a word or more.", wrong_call=True)
    return words


def _bounded(text: str) -> str:
    if len(text) <= _HEAD_CHARACTERS + _TAIL_CHARACTERS:
        return safe(text)
    head, tail = text[:_HEAD_CHARACTERS], text[-_TAIL_CHARACTERS:]
    if "PRIVATE KEY-----" in text:  # its lines have no mark of their own
        tail = safe(text)[-_TAIL_CHARACTERS:]
    # A cut must not part a secret from what gives it away.
    head = head[: max(head.rfind(" "), head.rfind("\n"), 0)]
    return safe(head) + "\n" + safe(tail.partition("\n")[2])


def _parts(turn: Turn) -> list[str]:
    call = turn.tool
    parts = (turn.text, call.name, call.input, call.output) if call else (turn.text,)
    return [part for part in parts if part]


def _text(turn: Turn) -> str:
    return "\n".join(map(_bounded, _parts(turn)))


def _update(db: Database, reader: Provider, log: Log, state: State) -> None:
    position = Position(state.notes())
    place = settled = state.settled if position.resume else 0
    turns.save(db, state.number, "", {}, 0)  # after a failure, it is read from the top
    unread = iter(reader.turns(log, position))
    turn = next(unread, None)
    if position.restarted:
        place = settled = 0
    turns.cut(db, state.number, place)
    while turn:
        turns.add(db, state.number, place, Match(turn.role, turn.at, _text(turn)))
        place += 1
        if not turn.tool or turn.tool.output is not None:
            settled = place
        turn = next(unread, None)
    notes = {} if holds_secret(position.resume) else position.resume
    turns.save(db, state.number, log.stamp, notes, settled)


def _logs(sessions: list[Session]) -> dict[str, tuple[str, Log]]:
    return {
        key(session.harness, log): (session.harness, log)
        for session in sessions
        for log in (session.log, *session.subagents)
    }


def _drop_vanished(db: Database, everything: Scan, harness: str | None) -> None:
    present = _logs(everything.sessions)
    unlisted = {problem.harness for problem in everything.problems if problem.path is None}
    for name, state in turns.states(db).items():
        was_listed = harness in (None, state.harness) and state.harness not in unlisted
        if was_listed and name not in present:
            turns.drop(db, state.number)


def _skimmed(jobs: list[_Job], words: list[str]) -> Iterator[tuple[_Job, list[Match] | None]]:
    """The turns of each log that can hold the words. None for a log that needs a whole reading."""
    from builder_core.sessions.sieve import Sieve  # a repeat search has no time for it

    sieve = Sieve(words)

    def skim(job: _Job) -> list[Match] | None:
        found, size, path = [], 0, job.log.path
        is_verbatim = getattr(job.reader, "VERBATIM", False) and path.endswith(".jsonl")
        try:
            if is_verbatim and not sieve.passes_file(path):
                return []
            for turn in job.reader.turns(job.log, Position()):
                if sieve.passes("\n".join(_parts(turn))):
                    found.append(Match(turn.role, turn.at, _text(turn)))
                    size += len(found[-1].excerpt)
                    if size > _SKIMMED_CHARACTERS:
                        return None
        except Exception:  # the whole reading names the cause
            return None
        return found

    return refresh.share(skim, jobs, lambda job: job.log.size)


def _plan(jobs: list[_Job], words: list[str]) -> Iterator[tuple[_Job, list[Match] | None]]:
    """Index what has only grown, and some of what an earlier search skimmed. Skim the rest."""
    end, rest = time.monotonic() + _INDEXING_SECONDS, []
    for job in jobs:
        if job.state and (job.state.notes() or time.monotonic() < end):
            yield job, None
        else:
            rest.append(job)
    if rest:
        yield from _skimmed(rest, words)


def _refresh(
    opened: Index, logs: dict[str, tuple[str, Log]], words: list[str], progress: Progress | None
) -> tuple[dict[str, _Place], list[Problem]]:
    """Where each log's turns are. With a read-only cache, only the changes go to scratch."""
    db, source = opened.db, opened.kept or opened.db
    known, asked = turns.states(source), ascii(words).encode()
    # The stamp of a skimmed log holds for these words only. They can be a secret.
    mark = f" skimmed for {crc32(asked):x}-{adler32(asked):x}"
    places = {
        name: _Place(source, known[name].number)
        for name, (_, log) in logs.items()
        if name in known and known[name].stamp in (log.stamp, log.stamp + mark)
    }
    stale = {name: pair for name, pair in logs.items() if name not in places}
    readers = {name: catalog.provider(name) for name in {pair[0] for pair in stale.values()}}
    jobs = [
        _Job(name, harness, reader, log, None if opened.kept else known.get(name))
        for name, (harness, log) in stale.items()
        if (reader := readers[harness])
    ]
    done, total, problems = 0, sum(job.log.size for job in jobs), []
    for job, found in _plan(jobs, words):
        if progress:
            progress(done, total)
        state = job.state or turns.begin(db, job.name, job.harness)
        places[job.name] = _Place(db, state.number)
        try:
            if found is None:
                _update(db, job.reader, job.log, state)
            else:
                turns.replace(db, state.number, job.log.stamp + mark, found)
        except store.Fault:
            raise
        except Exception as error:  # one bad log must not hide the others
            problems.append(Problem(job.harness, job.log.path, refresh.cause(error)))
        done += job.log.size
        opened.save_now_and_then()
    db.commit()
    return places, problems


def _hits(
    sessions: list[Session], places: dict[str, _Place], words: list[str], limit: int
) -> list[Hit]:
    counts = {db: turns.counts(db, words) for db in {p.db for p in places.values()}}
    hits: list[Hit] = []
    for session in sessions:
        matching = [
            p for p in map(places.__getitem__, _logs([session])) if p.number in counts[p.db]
        ]
        first: list[Match] = []
        for db, number in matching:
            if len(hits) < limit and len(first) < _EXCERPTS:
                first += turns.matches(db, number, words, _EXCERPTS - len(first))
        if matching:
            first = [match._replace(excerpt=one_line(match.excerpt)) for match in first]
            hits.append(Hit(session, sum(counts[db][number] for db, number in matching), first))
    return hits


def search(
    words: list[str],
    everything: Scan,
    among: list[Session],
    *,
    harness: str | None,
    limit: int,
    progress: Progress | None = None,
) -> Found:
    """`everything` is the scan of `harness`, or of all. Only the logs of `among` are read."""

    def job(opened: Index) -> Found:
        _drop_vanished(opened.db, everything, harness)
        places, problems = _refresh(opened, _logs(among), words, progress)
        return Found(_hits(among, places, words, limit), problems)

    return store.use(turns.LAYOUT, job) if words else Found([], [])
