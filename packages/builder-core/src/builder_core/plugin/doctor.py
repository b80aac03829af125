"""`builder doctor`: the state of each installation, and the fix for each problem."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from builder_core import __version__
from builder_core.commands import output
from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.contract import Adapter, Problem
from builder_core.ledger import damage, older, store
from builder_core.plugin import harnesses, staleness
from builder_core.switch import commands
from builder_core.switch.state import off_scope, parts_off
from builder_core.system import files, hooklog, paths, process, repository
from builder_core.text import times

_RECENT_SECONDS = 24 * 3600
_MOST_ROWS = 20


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
        f"The last was {last['event']} at {times.local(last['at'])}: {last['cause']}",
        f"Correct that cause, or run `builder install` again. Then delete {hooklog.path()}.",
    )


def of_harness(adapter: Adapter) -> dict[str, Any]:
    """A value that the harness cannot give is None, and a problem names the cause."""
    program, fired = process.find(adapter.PROGRAMS), hooklog.last_fired(adapter.NAME)
    report: dict[str, Any] = {
        "harness": adapter.NAME,
        "title": adapter.TITLE,
        "found": program is not None,
        "version": None,
        "installed": None,
        "trusted": None,
        "last_hook": fired and times.to_rfc3339(fired),
        "log_expiry": None,
        "skill_collisions": _collisions(adapter),
        "failures": _failures(adapter.NAME),
    }
    problems = [_failure_problem(report["failures"])] if report["failures"] else []
    try:
        report["version"] = program and process.version(program)
        installer = registry.installer(adapter.NAME)
        status = installer.status()
        report.update(installed=status.installed, trusted=status.trusted)
        problems += status.problems
        if status.installed:
            problems += staleness.bad_copy(adapter)
            problems += staleness.newer_major(adapter, report["version"] or "")
            if not status.problems:  # one of those is the cause
                problems += staleness.silent_hooks(adapter)
        if program and hasattr(installer, "log_expiry"):
            report["log_expiry"] = installer.log_expiry()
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


def _damaged_rows(table: str, ids: list[int]) -> Problem:
    named = ", ".join(map(str, ids[:_MOST_ROWS]))
    more = f", and {len(ids) - _MOST_ROWS:,} more" if ids[_MOST_ROWS:] else ""
    delete = shlex.join(["sqlite3", store.path(), f"DELETE FROM {table} WHERE rowid IN ({named})"])
    return Problem(
        f"The ledger has damaged rows in its table {table}: rowid {named}{more}.",
        f"Run `builder ledger restore FILE` with a backup, or delete them: {delete}",
    )


def of_state() -> list[dict[str, str]]:
    """Problems that belong to no one harness."""
    failures = _failures("unknown")
    problems = [_failure_problem(failures)] if failures else []
    problems += staleness.old_git()
    try:
        store.check()
        problems += [_damaged_rows(*each) for each in damage.rows().items()]
    except store.UnavailableError as error:
        problems.append(Problem(error.cause, error.fix))
    try:
        faults = Project(os.getcwd()).unknown_keys()
    except BuilderError as error:
        faults = [error]
    problems += [Problem(fault.cause, fault.fix) for fault in faults]
    unread = older.JsonLedger().problem
    if unread:
        problems.append(Problem(unread, "Correct that file, or move it aside."))
    return [problem._asdict() for problem in problems]


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_harnesses(parser, "all")
    output.add_json(parser)


def _print_problems(problems: list[dict[str, str]], indent: str) -> None:
    for problem in problems:
        print(f"{indent}problem: {problem['cause']}\n{indent}    fix: {problem['fix']}")


def _print(report: dict[str, Any]) -> None:
    if not report["found"] and not report["installed"]:
        print(f"{report['title']}: not found")
    else:
        version = report["version"] or ("version unknown" if report["found"] else "not on PATH")
        state = {True: "installed", None: "unknown"}.get(
            report["installed"], f"not installed; run `builder install {report['harness']}`"
        )
        print(f"{report['title']} ({version}): {state}")
    if report["installed"]:
        last = report["last_hook"]
        print(f"  last hook: {times.local(last) if last else 'none yet; start an agent session'}")
    if report["trusted"] is not None:
        print(f"  hooks trusted: {'yes' if report['trusted'] else 'no'}")
    if report["log_expiry"]:
        print(f"  session logs: {report['log_expiry']}")
    for clash in report["skill_collisions"]:
        print(f"  skill with the same name: {clash['path']}")
    _print_problems(report["problems"], "  ")


def run(options: argparse.Namespace) -> int:
    if registry.is_inside():
        raise BuilderError(
            "A sandbox hides what `builder doctor` must check.", "Run it in your own terminal."
        )
    chosen = registry.select(options.harnesses) or registry.adapters()
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(of_harness, chosen))
    problems = of_state()
    if all(report["installed"] is False for report in reports):
        fix = "Run `builder install`." if harnesses.found() else harnesses.none_found().fix
        problems.append({"cause": "builder is not installed on these harnesses.", "fix": fix})
    off = {"off": off_scope(os.getcwd()), "parts_off": parts_off(os.getcwd())}
    if options.json:
        output.print_json(
            {"version": __version__, **off, "harnesses": reports, "problems": problems}
        )
    else:
        print(f"builder {__version__}", *commands.all_off(os.getcwd()), sep="\n")
        for report in reports:
            _print(report)
        _print_problems(problems, "")
    return 1 if problems or any(report["problems"] for report in reports) else 0
