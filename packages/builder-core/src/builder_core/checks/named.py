"""Whether some runs meet a check that `builder.json` names. In doubt, they are a part of it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from builder_core.checks import runners, runs
from builder_core.checks.invocation import Invocation
from builder_core.checks.runs import Run

WHOLE, PART = "whole", "part"

#: These variables change how a run looks, or where it finds its tools.
_NEUTRAL = re.compile(r"COLOR|CACHE|PATH$|^(CI|TERM|LANG|LC_\w+|PYTHONUNBUFFERED|PYTHONDONT\w+)$")


def _is_below(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder.rstrip("/") + "/")


def _holds(ran: Invocation, target: str) -> bool:
    if target in ran.targets:
        return True
    if not ran.targets:
        # A runner's own settings can leave out any other folder.
        return target in (f"{ran.folder}/{name}" for name in ("test", "tests", "spec"))
    is_go = ran.runner in ("go", "gotestsum", "staticcheck")
    return any(
        _is_below(target, own.removesuffix("/...")) or target.startswith(own + "::")
        for own in ran.targets
        if own.startswith("/") and (own.endswith("/...") or not is_go)
    )


def _compare(ran: Invocation, wanted: Invocation) -> str | None:
    if ran.family != wanted.family or not ran.folder or not wanted.folder:
        return None
    if not _is_below(ran.folder, wanted.folder):
        return None
    implied = runners.IMPLIED.get(ran.family, {})
    tasks = ran.tasks.union(*(implied.get(task, ()) for task in ran.tasks))
    if (tasks or wanted.tasks) and not any(
        task == name or task.startswith(name + ":") or task.endswith(":" + name)
        for task in tasks
        for name in wanted.tasks
    ):
        return None
    covers = all(_holds(ran, target) for target in wanted.targets)
    if wanted.tasks or not wanted.targets:
        covers = ran.targets == wanted.targets
    is_same = (ran.folder, ran.options) == (wanted.folder, wanted.options)
    has_all = wanted.tasks <= tasks and wanted.extras <= ran.extras
    return WHOLE if is_same and covers and has_all else PART


def match(passed: Iterable[Run], check_text: str, root: str) -> str | None:
    """WHOLE, PART or None. Of each run, it needs only the command and the folder."""
    root = os.path.realpath(root)
    places = [
        (run.command, os.path.realpath(run.cwd))
        for run in passed
        if run.cwd and not run.runs_nothing
    ]
    if (check_text.strip(), root) in places:
        return WHOLE
    ran = [
        (runs.read(step), step.command)
        for command, cwd in places
        for step in runs.needed(command, cwd)
    ]
    verdicts = []
    for step in runs.needed(check_text, root):
        wanted = runs.read(step)
        env = {pair for pair in step.command.env.items() if not _NEUTRAL.search(pair[0])}
        # `make lint test` is met by one run of each task.
        for one in [wanted._replace(tasks=frozenset([t])) for t in wanted.tasks] or [wanted]:
            found = set()
            for other, command in ran:
                verdict = _compare(other, one)
                is_same = env <= command.env.items() and "xargs" not in command.via
                found.add(verdict if is_same else verdict and PART)
            verdicts.append(WHOLE if WHOLE in found else PART if PART in found else None)
    if not any(verdicts):
        return None
    return WHOLE if all(verdict == WHOLE for verdict in verdicts) else PART
