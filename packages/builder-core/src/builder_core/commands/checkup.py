"""The facts that `builder doctor` prints, and the fix for each problem."""

from __future__ import annotations

import os
import re
import time
from typing import Any

from builder_core.basics import files, hooklog, paths, programs, registry, repository, times
from builder_core.basics.errors import BuilderError
from builder_core.basics.protocols import Adapter, Problem
from builder_core.basics.quoting import one_line
from builder_core.commands import harnesses
from builder_core.habits.setup import older
from builder_core.habits.soul import command
from builder_core.ledger import store

_RECENT_SECONDS = 24 * 3600


def _skill_name(path: str) -> str:
    named = re.search(r"""^name:\s*["']?([\w-]+)""", files.read(path).partition("\n---")[0], re.M)
    return (named[1] if named else os.path.basename(os.path.dirname(path))).lower()


def _collisions(adapter: Adapter) -> list[dict[str, str]]:
    ours = files.names(paths.skills())
    folders = dict.fromkeys(adapter.skill_folders(repository.project_root(os.getcwd())))
    theirs = [os.path.join(f, name, "SKILL.md") for f in folders for name in files.names(f)]
    named = ((_skill_name(path), path) for path in theirs if os.access(path, os.R_OK))
    return [{"name": name, "path": os.path.dirname(path)} for name, path in named if name in ours]


def _failures(harness: str) -> list[dict[str, str]]:
    return [
        {"at": times.to_rfc3339(at), "event": kind, "cause": cause}
        for at, name, kind, cause in hooklog.failures(time.time() - _RECENT_SECONDS)
        if name == harness
    ]


def _failure_problem(failures: list[dict[str, str]]) -> Problem:
    last = failures[-1]
    return Problem(
        f"Hook failures in the last day: {len(failures)}. "
        f"The last was {last['event']} at {last['at']}: {last['cause']}",
        f"Correct that cause, or run `builder install` again. Then delete {hooklog.path()}.",
    )


def _broken_plugin(adapter: Adapter) -> tuple[Problem, ...]:
    """A harness still lists a plugin whose files are gone, so run each copy that builder knows."""
    folder = harnesses.plugin_folder(adapter)
    launchers = [os.path.join(folder, "bin", "builder")] if os.path.isdir(folder) else []
    launchers += filter(os.path.exists, [command.path(adapter.NAME)])
    for launcher in launchers:
        result = programs.run([launcher, "--version"]) if os.access(launcher, os.X_OK) else None
        if result is None or result.returncode:
            said = one_line(result.stderr[-200:]) if result else "The file is gone."
            fix = f"Run `builder install {adapter.NAME}`, then start a new session."
            return (Problem(f"{launcher} does not run, so the guards are off. {said}", fix),)
    return ()


def of_harness(adapter: Adapter) -> dict[str, Any]:
    """A value that the harness cannot give is None, and a problem names the cause."""
    program, fired = programs.find(adapter.PROGRAMS), hooklog.last_fired(adapter.NAME)
    report: dict[str, Any] = {
        "harness": adapter.NAME,
        "title": adapter.TITLE,
        "found": program is not None,
        "version": None,
        "installed": None,
        "trusted": None,
        "last_hook": fired and times.to_rfc3339(fired),
        "skill_collisions": _collisions(adapter),
        "failures": _failures(adapter.NAME),
    }
    problems = [_failure_problem(report["failures"])] if report["failures"] else []
    try:
        report["version"] = program and programs.version(program)
        status = registry.installer(adapter.NAME).status()
        report.update(installed=status.installed, trusted=status.trusted)
        problems += status.problems + (_broken_plugin(adapter) if status.installed else ())
    except BuilderError as error:
        problems.append(Problem(error.cause, error.fix))
    if not report["found"] and not report["installed"]:
        report["skill_collisions"] = []
    if not adapter.SKILL_NAMESPACE:
        problems += [
            Problem(
                f"Two skills have the name {clash['name']}, and {adapter.TITLE} loads either one.",
                f"Rename the skill in {clash['path']}.",
            )
            for clash in report["skill_collisions"]
        ]
    return {**report, "problems": [problem._asdict() for problem in problems]}


def of_state() -> list[dict[str, str]]:
    """Problems that belong to no one harness."""
    failures = _failures("unknown")
    problems = [_failure_problem(failures)] if failures else []
    try:
        store.check()
    except store.UnavailableError as error:
        problems.append(Problem(error.cause, error.fix))
    unread = older.JsonLedger().problem
    if unread:
        problems.append(Problem(unread, "Correct that file, or move it aside."))
    return [problem._asdict() for problem in problems]
