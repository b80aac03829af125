"""Give each task its state. A task is raw only if every place was read and none has it."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.intake import forge, matching, memory
from builder_core.intake.matching import Sign, Work
from builder_core.intake.tasks import Task
from builder_core.ledger.records import Reader
from builder_core.presence import sessions
from builder_core.record.line import Line
from builder_core.sessions import catalog
from builder_core.system import git, repository
from builder_core.text.quoting import one_line

#: Branches whose name is about no task.
_TRUNKS = ("main", "master", "trunk", "develop", "dev", "staging", "production")
RAW, UNKNOWN, IN_MOTION, SEEN = STATES = ("raw", "unknown", "in_motion", "seen")
_MAX_SIGNS = 5


class Sorted(NamedTuple):
    task: Task
    state: str
    signs: list[Sign]
    #: Why the state is unknown.
    gap: BuilderError | None = None


def _about(branch: str | None) -> str:
    return "" if branch is None or branch in _TRUNKS else branch


def _sessions(line: Line, gaps: list[BuilderError]) -> list[Work]:
    """One that may be live counts. The caller's does not: it talks about every task."""
    own = sessions.own()
    live = [s for s in sessions.known() if s.is_live is not False and (s.harness, s.id) != own]
    scans = {
        harness: catalog.scan(harness) if catalog.provider(harness) else catalog.Scan([], [])
        for harness in {each.harness for each in live}
    }
    with Reader(line.cwd) as reader:
        roles = [reader.latest("role", sessions.topic(each.harness, each.id)) for each in live]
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
    """The live sessions and the branches on this machine, and why some can be missing."""
    found: list[Work] = []
    gaps: list[BuilderError] = []
    for source in (_sessions, _branches):
        try:
            found += source(line, gaps)
        except BuilderError as error:
            gaps.append(error)
    return found, next(iter(gaps), None)


def sort(tasks: list[Task], line: Line, repo: str | None, seconds: float) -> list[Sorted]:
    seen = memory.seen(line)
    new = [task for task in tasks if not any(id.casefold() in seen for id in task.ids)]
    found, local_gap = works(line) if new else ([], None)
    signs = {task.id: matching.references(task) + matching.signs(task, found) for task in new}
    unsure = [task for task in new if all(sign.is_weak for sign in signs[task.id])]
    listings = [forge.Listing(kind, repo, line.cwd, seconds) for kind in forge.KINDS if unsure]
    with ThreadPoolExecutor() as pool:
        found = [w for each in pool.map(lambda x: x.load(unsure), listings) for w in each.works]
    for task in unsure:
        signs[task.id] += matching.signs(task, found)

    def verdict(task: Task) -> Sorted:
        if task.id not in signs:
            return Sorted(task, SEEN, [])
        if signs[task.id]:
            strong_first = sorted(signs[task.id], key=lambda sign: sign.is_weak)
            return Sorted(task, IN_MOTION, strong_first[:_MAX_SIGNS])
        gap = next((each.gaps[task.id] for each in listings if task.id in each.gaps), local_gap)
        return Sorted(task, UNKNOWN if gap else RAW, [], gap)

    return [verdict(task) for task in tasks]
