"""What the stop gate says at the end of a turn. It reads nothing, so a replay can ask it too."""

from __future__ import annotations

import os

from builder_core.system.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from builder_core.checks.runs import Run

QUIET, NOTICE, NUDGE = "quiet", "notice", "nudge"
_PROSE_ENDINGS = (".md", ".markdown", ".rst", ".adoc", ".txt", ".png", ".jpg", ".jpeg", ".gif")
_PROSE_NAMES = ("license", "licence", "copying", "notice", "authors", "readme", "changelog")
#: What a run or a file manager leaves behind in a repository that does not ignore it.
_LITTER_ENDINGS = (".pyc", ".log", ".ds_store", ".coverage", ".swp", "nohup.out")
_REPORT_NAMES = ("coverage.xml", "coverage.out", "cover.out", "lcov.info", "junit.xml")
_LITTER_FOLDERS = (
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".nyc_output",
    "htmlcov",
)
_CODE_IN_TXT = ("requirements", "constraints", "cmakelists")


class Ran(Record):
    """One run of a check: the fields of its `Run` and of its `Result`."""

    def __init__(
        self,
        command: str,
        kind: str,
        state: str,
        is_current: bool,
        cause: str = "",
        runner: str = "",
        is_part: bool = False,
    ) -> None:
        self.command, self.kind, self.runner, self.is_part = command, kind, runner, is_part
        self.state, self.cause = state, cause
        #: No code changed after the run started. An edit of prose does not count.
        self.is_current = is_current


class Decision(Record):
    def __init__(self, action: str, cause: str, path: str = "") -> None:
        #: QUIET, NOTICE (tell only the person "not proved") or NUDGE (tell the agent, once).
        self.action = action
        self.cause = cause
        #: One code file that the turn changed. Empty if it changed none.
        self.path = path


def as_ran(run: Run, state: str, cause: str = "", *, is_current: bool = True) -> Ran:
    return Ran(run.command, run.kind, state, is_current, cause, run.runner, run.is_part)


def is_litter(path: str) -> bool:
    return path.lower().endswith(_LITTER_ENDINGS + _REPORT_NAMES) or any(
        folder in _LITTER_FOLDERS for folder in path.split("/")[:-1]
    )


def is_code(path: str) -> bool:
    path = path.lower()
    if path.endswith(".txt") and any(word in path for word in _CODE_IN_TXT):
        return True
    return not (
        path.endswith(_PROSE_ENDINGS) or is_litter(path) or os.path.basename(path) in _PROSE_NAMES
    )


def _repeats(later: Ran, earlier: Ran) -> bool:
    if later.command == earlier.command:
        return True
    if not later.runner or (later.runner, later.kind) != (earlier.runner, earlier.kind):
        return False
    return not later.is_part


def open_failures(runs: Sequence[Ran]) -> list[Ran]:
    """The failed runs that no later pass takes back. A pass of other tests takes nothing back."""
    return [
        run
        for place, run in enumerate(runs)
        if run.state == "failed"
        and not any(later.state == "passed" and _repeats(later, run) for later in runs[place:])
    ]


def decide(changed: Iterable[str], could_write: bool, runs: Sequence[Ran]) -> Decision:
    """Judge one turn.

    `changed` has the paths that differ from the start of the turn. `could_write` is false if each
    call of the turn only read. `runs` has the runs that the agent saw, oldest first.
    """
    path = next(filter(is_code, changed), "")
    if not path:
        return Decision(QUIET, "no code changed")
    if not could_write:
        return Decision(QUIET, "the turn only read")
    current = [run for run in runs if run.is_current]
    failed = open_failures(current)
    tests = [run for run in current if run.kind == "test"]
    if any(run.state == "passed" for run in tests):
        failed = [run for run in failed if run.kind == "test"]
        if not failed:
            return Decision(QUIET, "a test passed on this tree", path)
    if failed:
        return Decision(NOTICE, f"`{failed[-1].command}` failed on this tree", path)
    if tests:
        said = "proves nothing" if tests[-1].state == "none" else "has no known result"
        cause = f"`{tests[-1].command}` {said}: {tests[-1].cause}".rstrip(": ")
    elif any(run.kind == "test" for run in runs):
        cause = "the code changed after the last test run"
    else:
        cause = "no test has passed on this tree"
    return Decision(NUDGE, cause, path)
