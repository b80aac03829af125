"""Give each task its state. A task is raw only if every place was read and none has it."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from builder_core.basics.errors import BuilderError
from builder_core.habits.intake import forge, matching, memory, nearby
from builder_core.habits.intake.matching import Sign
from builder_core.habits.intake.tasks import Task
from builder_core.habits.record.line import Line

RAW, UNKNOWN, IN_MOTION, SEEN = STATES = ("raw", "unknown", "in_motion", "seen")
_MAX_SIGNS = 5


class Sorted(NamedTuple):
    task: Task
    state: str
    signs: list[Sign]
    #: Why the state is unknown.
    gap: BuilderError | None = None


def sort(tasks: list[Task], line: Line, repo: str | None, seconds: float) -> list[Sorted]:
    seen = memory.seen(line)
    new = [task for task in tasks if not any(id.casefold() in seen for id in task.ids)]
    works, local_gap = nearby.works(line) if new else ([], None)
    signs = {task.id: matching.references(task) + matching.signs(task, works) for task in new}
    unsure = [task for task in new if all(sign.is_weak for sign in signs[task.id])]
    listings = [forge.Listing(kind, repo, line.cwd, seconds) for kind in forge.KINDS if unsure]
    with ThreadPoolExecutor() as pool:
        works = [w for each in pool.map(lambda x: x.load(unsure), listings) for w in each.works]
    for task in unsure:
        signs[task.id] += matching.signs(task, works)

    def verdict(task: Task) -> Sorted:
        if task.id not in signs:
            return Sorted(task, SEEN, [])
        if signs[task.id]:
            return Sorted(task, IN_MOTION, sorted(signs[task.id], key=_weakness)[:_MAX_SIGNS])
        gap = next((each.gaps[task.id] for each in listings if task.id in each.gaps), local_gap)
        return Sorted(task, UNKNOWN if gap else RAW, [], gap)

    return [verdict(task) for task in tasks]


def _weakness(sign: Sign) -> bool:
    return sign.is_weak
