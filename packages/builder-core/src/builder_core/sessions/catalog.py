"""Every agent session on this machine, from each harness's provider and through the index."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.transcripts import Log, Provider, Summary, Tokens
from builder_core.sessions import refresh
from builder_core.sessions.refresh import Problem, Progress, Reading, Source
from builder_core.system import paths
from builder_core.system.repository import project_root
from builder_core.text.quoting import one_line


class Session(NamedTuple):
    harness: str
    log: Log
    #: Its tokens and its skipped records include those of the subagents.
    summary: Summary
    subagents: Sequence[Log] = ()
    #: Why the log could not be read. The summary is then empty, or is an older one.
    problem: str | None = None
    #: The id of the repository that its folder was in, when the log was last read.
    repository: str | None = None

    @property
    def id(self) -> str:
        return self.log.id

    @property
    def updated(self) -> float:
        return self.summary.updated or self.log.modified

    def replace(self, **changes: Any) -> Session:
        return self._replace(**changes)


class Scan(NamedTuple):
    #: Newest first.
    sessions: list[Session]
    #: What could not be read, and why.
    problems: list[Problem]


def provider(harness: str) -> Provider | None:
    """None for a harness that has no adapter, or whose adapter reads no transcripts."""
    return registry.transcript(harness) if harness in registry.names() else None


def _sources(harness: str | None, problems: list[Problem]) -> dict[str, Source]:
    sources = {}
    for name in [registry.select([harness])[0].NAME] if harness else registry.names():
        try:
            if found := registry.transcript(name):
                sources[name] = Source(found, list(found.logs()))
        except Exception as error:  # one broken provider must not hide the others' sessions
            problems.append(Problem(name, None, refresh.cause(error)))
    return sources


def _adopt(parent: Session, child: Session) -> Session:
    own, added = parent.summary, child.summary
    own.skipped += added.skipped
    if added.tokens and not parent.problem:
        own.tokens = Tokens(*map(sum, zip(own.tokens or Tokens(), added.tokens)))
        own.usage = [*own.usage, *added.usage]
    if own.updated and added.updated:
        own.updated = max(own.updated, added.updated)
    return parent._replace(subagents=[*parent.subagents, child.log])


def _join(readings: list[Reading]) -> list[Session]:
    """A subagent whose session is gone stands alone, so that its tokens still count."""
    everyone = [
        Session(r.harness, r.log, r.summary.replace(), [], r.problem, r.repository)
        for r in readings
    ]
    joined = [session for session in everyone if not session.summary.parent]
    places = {(session.harness, session.id): place for place, session in enumerate(joined)}
    for session in everyone:
        if name := session.summary.parent:
            if (place := places.get((session.harness, name))) is None:
                joined.append(session)
            else:
                joined[place] = _adopt(joined[place], session)
    return joined


def _in_repository(found: list[Session], folder: str) -> list[Session]:
    """Outside git, a folder covers what is under it."""
    identify = cache(refresh.repository_of)
    wanted, top = identify(folder), os.path.realpath(folder)

    def belongs(session: Session) -> bool:
        cwd = session.summary.cwd
        if not cwd or "\0" in cwd:
            return False
        if wanted:
            return wanted in (session.repository, identify(cwd))
        return top == session.repository or paths.is_within(project_root(cwd), top)

    return list(filter(belongs, found))


def narrow(
    found: list[Session], repository: str | None, since: float | None, until: float | None
) -> list[Session]:
    """`repository` is any folder in one. A session passes if it was active between the times."""
    found = [
        session
        for session in found
        if (since is None or session.updated >= since)
        and (until is None or (session.summary.started or session.updated) <= until)
    ]
    return _in_repository(found, repository) if repository else found


def scan(
    harness: str | None = None,
    repository: str | None = None,
    since: float | None = None,
    until: float | None = None,
    progress: Progress | None = None,
    *,
    stores: bool = True,
    usage: bool = False,
) -> Scan:
    """Only with `usage` does each summary have all of its usage by model and time."""

    def needs_usage(readings: list[Reading]) -> list[tuple[str, Log]]:
        chosen = narrow(_join(readings), repository, since, until) if usage else []
        return [(each.harness, log) for each in chosen for log in (each.log, *each.subagents)]

    problems: list[Problem] = []
    sources = _sources(harness, problems)
    readings = refresh.read(sources, progress, stores=stores, needs_usage=needs_usage)
    problems += [Problem(r.harness, r.log.path, r.problem) for r in readings if r.problem]
    found = narrow(_join(readings), repository, since, until)
    return Scan(sorted(found, key=lambda s: (s.updated, s.log.modified), reverse=True), problems)


def sessions(
    harness: str | None = None,
    repository: str | None = None,
    since: float | None = None,
    until: float | None = None,
) -> list[Session]:
    """Newest first. `scan` also tells what could not be read."""
    return scan(harness, repository, since, until).sessions


def find(id_or_prefix: str, among: Scan | None = None) -> Session:
    known, problems = among or scan()
    wanted = id_or_prefix.strip()
    exact = [session for session in known if session.id == wanted]
    found = exact[:1] or [s for s in known if wanted and s.id.startswith(wanted)]
    if len({(session.harness, session.id) for session in found}) == 1:
        return found[0]
    if found:
        names = ", ".join(one_line(session.id, 80) for session in found[:5])
        raise BuilderError(
            f"{len(found)} sessions start with {wanted!r}, such as {names}.",
            "Give more of the id.",
            wrong_call=True,
        )
    unread = f" {problems[0]}" if problems else ""
    raise BuilderError(
        f"No session has the id {wanted!r}.{unread}", "Run `builder sessions list` to see the ids."
    )
