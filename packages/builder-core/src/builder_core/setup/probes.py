"""The signals that need another program. They share one deadline and a cache."""

from __future__ import annotations

import os
import time

from builder_core.harness import registry
from builder_core.setup.signal import NO, UNKNOWN, YES, Signal
from builder_core.system import cache, git, matchblox, paths, process, process_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from builder_core.system.process import Job

_DEADLINE_SECONDS = 0.5
_CACHE_SECONDS = 120
_CACHE_FILE = "signals.json"


def _unknown(program: str, result: process.Result) -> Signal:
    return Signal(UNKNOWN, result.err if result.code is None else f"{program} gave no clear answer")


def _gh(project: str) -> Job[Signal]:
    if not process.which("gh"):
        return Signal(NO, "gh is not on PATH")
    # Only the variable's name and the file's size are used, so no token is read.
    hosts = paths.folder("GH_CONFIG_DIR", paths.xdg("XDG_CONFIG_HOME", "~/.config", "gh"))
    hosts = os.path.join(hosts, "hosts.yml")
    if any(name in os.environ for name in ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN")):
        return Signal(YES, "a token variable for gh is set")
    if os.path.isfile(hosts) and os.path.getsize(hosts) > len("{}\r\n"):
        return Signal(YES, "gh has a stored account")
    # With no stored account, this command has no host to contact.
    result = yield ["gh", "auth", "status"]
    said = (result.out + result.err).strip().lower()
    if result.code == 0 and (not said or "logged in" in said):
        return Signal(YES, "gh reports an account")
    if result.code == 1 and (not said or "logged in" in said):
        return Signal(NO, "gh is signed out")
    return _unknown("gh", result)


def _signing(project: str) -> Job[Signal]:
    result = yield git.command(project, "config", "--type=bool", "--get", "commit.gpgsign")
    if (result.code, result.out.strip()) == (0, "true"):
        return Signal(YES, "commit.gpgsign is true")
    if (result.code, result.out.strip()) in ((0, "false"), (1, "")):
        return Signal(NO, "commit.gpgsign is not true")
    return _unknown("git", result)


def _count_processes() -> int:
    table, count = process_table.table(), 0
    for adapter in registry.adapters():
        services = registry.setup(adapter.NAME).SERVICE_WORDS
        its = {pid: process for pid, process in table.items() if process.runs(adapter.PROGRAMS)}
        tops = (process for process in its.values() if process.parent not in its)
        count += sum(p.is_mine() and not services.intersection(p.words()[1:3]) for p in tops)
    return count


def _sessions(project: str) -> Job[Signal]:
    rows = yield from matchblox.rows("sessions")
    if not isinstance(rows, matchblox.NoRows):
        return Signal(YES, f"agent sessions in matchblox: {len(rows)}", len(rows))
    if rows.failed:
        return Signal(UNKNOWN, rows.cause)
    if registry.is_inside():
        return Signal(UNKNOWN, "a sandbox hides the other processes")
    count = _count_processes()
    return Signal(YES, f"harness processes: {count}", count)


def _week(project: str) -> Job[Signal]:
    rows = yield from matchblox.rows("usage")
    from builder_core.budget import sources
    from builder_core.harness import limits

    survey = sources.Survey(rows if isinstance(rows, list) else [], project, quick=True)
    weeks = [f for f in survey.figures if f.window.minutes == limits.WEEK and not f.is_stale]
    if not weeks:
        cause = f", and {rows.cause}" if isinstance(rows, matchblox.NoRows) else ""
        return Signal(UNKNOWN, f"no source has a current figure for the week{cause}")
    used, source = max((f.window.used_at(time.time()), f.source) for f in weeks)
    return Signal(YES, f"{used:g}% of the week is used (source: {source})", used)


PROBES = {"gh": _gh, "signing": _signing, "sessions": _sessions, "week": _week}


def _cached() -> dict[str, Any]:
    try:
        return {
            key: (at, Signal(*fields))
            for key, (at, *fields) in cache.load("", _CACHE_FILE).items()
            if 0 <= time.time() - at < _CACHE_SECONDS
        }
    except (ValueError, TypeError):
        return {}


def run(names: set[str], project: str, *, use_cache: bool) -> dict[str, Signal]:
    keys = {name: f"{name} {project}" if name == "signing" else name for name in names}
    known = _cached() if names else {}
    stale = [name for name in sorted(names) if not use_cache or keys[name] not in known]
    if stale:
        jobs = {name: PROBES[name](project) for name in stale}
        found = process.together(jobs, _DEADLINE_SECONDS, git.environment())
        known.update({keys[name]: (time.time(), signal) for name, signal in found.items()})
        entries = {key: [at, s.state, s.cause, s.value] for key, (at, s) in known.items()}
        cache.save("", _CACHE_FILE, entries, keep=None)
    return {name: known[key][1] for name, key in keys.items()}
