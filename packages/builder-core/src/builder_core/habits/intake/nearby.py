"""The work on this machine: other live agent sessions, and this repository's branches."""

from __future__ import annotations

from builder_core.basics import git, repository
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line
from builder_core.habits.intake.matching import Work
from builder_core.habits.record.line import Line
from builder_core.habits.sessions import catalog, presence
from builder_core.ledger.records import Reader

#: Branches whose name is about no task.
_TRUNKS = ("main", "master", "trunk", "develop", "dev", "staging", "production")


def _about(branch: str | None) -> str:
    return "" if branch is None or branch in _TRUNKS else branch


def _sessions(line: Line, gaps: list[BuilderError]) -> list[Work]:
    """One that may be live counts. The caller's does not: it talks about every task."""
    own = presence.own()
    live = [s for s in presence.known() if s.is_live is not False and (s.harness, s.id) != own]
    scans = {
        harness: catalog.scan(harness) if catalog.provider(harness) else catalog.Scan([], [])
        for harness in {each.harness for each in live}
    }
    with Reader(line.cwd) as reader:
        roles = [reader.latest("role", presence.topic(each.harness, each.id)) for each in live]
    works = []
    for each, role in zip(live, roles):
        logs, problems = scans[each.harness]
        log = next((log for log in logs if log.id == each.id), None)
        problem = log.problem if log else next(iter(problems), None)
        if problem:
            cause = one_line(f"The live session {each.id} cannot be read: {problem}", 500)
            gaps.append(BuilderError(cause, "Correct that, then try again."))
        checkout = repository.find(each.cwd)
        names = [
            (log.summary.title or "") if log else "",
            _about(checkout.branch() if checkout else None),
            *((role.data["role"], role.data["lane"]) if role else ()),
        ]
        state = "live" if each.is_live else "possibly live"
        works.append(Work("session", f"{each.harness} {each.id}", names, state))
    return works


def _branches(line: Line, gaps: list[BuilderError]) -> list[Work]:
    if line.found is None:
        return []
    names = git.output(line.cwd, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    return [Work("branch", name, [name]) for name in names.splitlines() if _about(name)]


def works(line: Line) -> tuple[list[Work], BuilderError | None]:
    """What could be read, and why some can be missing."""
    found: list[Work] = []
    gaps: list[BuilderError] = []
    for source in (_sessions, _branches):
        try:
            found += source(line, gaps)
        except BuilderError as error:
            gaps.append(error)
    return found, next(iter(gaps), None)
