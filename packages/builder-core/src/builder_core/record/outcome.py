"""What a run of `builder prove` shows, beyond its exit status."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from builder_core.checks import results, runs
from builder_core.record import running

_SHELL_START = re.compile(r"""^|\b(?:ba|da|z)?sh -[a-z]*c ['"]""")


class Outcome(NamedTuple):
    #: For the receipt. It is not 0 if the check failed.
    code: int
    #: Why the run is no proof, if it is none.
    cause: str | None = None
    checks_nothing: bool = False


def traits(text: str, root: str) -> dict[str, Any]:
    """What a receipt keeps about its command, so that the stop gate reads no shell text."""
    kinds = [run.kind for run in runs.find(text, root)]
    return {"kinds": kinds, "checks_nothing": runs.checks_nothing(text)}


def _lack(found: list[runs.Run], judged: list[results.Result], is_named: bool) -> str | None:
    """Why runs with no failure are still no proof."""
    # A project can name a check that only compiles, and a chain can start with `--version`.
    pairs = [
        (run, result)
        for run, result in zip(found, judged)
        if not run.runs_nothing or (run.owns_failure and not is_named)
    ]
    tests = [result for run, result in pairs if run.kind == "test"]
    idle = [] if any(result.state == "passed" for result in tests) else tests
    unknown = [result for run, result in pairs if result.state == "unknown" and not run.detached]
    return next((result.cause for result in (*idle, *unknown)), None)


def of(run: running.Run, text: str, cwd: str, *, is_named: bool) -> Outcome:
    if run.cause or run.code:
        return Outcome(run.code, run.cause or f"it failed with exit {run.code}")
    if run.piped:  # builder saw each status, also in a shell that the text starts
        text = _SHELL_START.sub(r"\g<0>set -o pipefail; ", text)
    is_idle = runs.checks_nothing(text)
    if hidden := next(filter(None, run.piped), 0):
        return Outcome(hidden, f"a command before a pipe failed with exit {hidden}", is_idle)
    # A script of tests needs a summary, unless the project names it as a check.
    as_named = {r.command: r for r in runs.find(text, cwd, [text])} if is_named else {}
    found = [r if r.owns_pass else as_named.get(r.command, r) for r in runs.find(text, cwd)]
    if not found and not is_idle:  # a script can print any runner's summary
        found = [runs.Run("script", "test", text, owns_pass=True, owns_failure=True)]
    judged = results.judge(found, run.digest, True)
    if any(result.state == "failed" for result in judged):
        return Outcome(1, "it ended with exit 0, but its output shows a failure", is_idle)
    lack = None if is_idle else _lack(found, judged, is_named)
    is_open = lack and not is_named and any(result.state == "unknown" for result in judged)
    if is_open and not of(run, text, cwd, is_named=True).cause:
        lack = "the output shows no test that ran. To trust it, add it to `checks` in builder.json"
    return Outcome(0, lack, is_idle)
