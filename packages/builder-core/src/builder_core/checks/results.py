"""The result of each run in a call, from the exit status and the output."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, takewhile
from typing import TYPE_CHECKING, NamedTuple

from builder_core.checks import matching, summaries
from builder_core.checks.matching import Mark
from builder_core.checks.summaries import (
    CLEAN,
    EMPTY,
    FAILS,
    IDLE,
    MISSES,
    PASSES,
    STOPS,
    WARNS,
)

if TYPE_CHECKING:
    from builder_core.checks.runs import Run

_LINE_BYTES = 1000
_TAIL_LINES = 60
_LINES_OF_A_SIGN = 50
_CHUNK = 1 << 16
_SAME_DIGITS = bytes.maketrans(b"23456789", b"11111111")
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)|[\0\ufeff]")
#: What an agent drops with `grep -v`, and no line of a failure holds.
_NOISE = r"\$|\\?\?|no test files|no tests to run|=== (?:RUN|PAUSE|CONT)|\(?cached"
_DROPPED = "[lines truncated]"
_LOST_LINES = re.compile(r"(?m)^\W.{0,40}\btruncated\b")
#: A harness can show only the start of a long output.
_LOST_END = re.compile(r"(?m)^Preview \(first |\btruncated\b.{0,20}\Z")


class Result(NamedTuple):
    #: "passed", "failed", "unknown", or "none" for a run that is no pass and no failure.
    state: str
    #: A short phrase. It never holds text of the output.
    cause: str


class Reader:
    """Keeps what `judge` needs of a stream of any size: the lines with a result, and the tail."""

    def __init__(self) -> None:
        self._kept: list[str] = []
        self._counts: Counter[int] = Counter()
        self._tail: list[bytes] = []
        self._open = b""
        self._has_dropped = False

    def feed(self, chunk: bytes) -> None:
        for start in range(0, len(chunk), _CHUNK):
            data = self._open + chunk[start : start + _CHUNK]
            lines = data.splitlines()
            # A last \r stays open, as its \n can come with the next chunk.
            end = b"\r" if data.endswith(b"\r") else b""
            self._open = b"" if data.endswith(b"\n") else lines.pop()[:_LINE_BYTES] + end
            lines = self._tail + lines
            self._tail = [raw[:_LINE_BYTES] for raw in lines[-_TAIL_LINES:]]
            if len(lines) > _TAIL_LINES:
                self._keep(lines[:-_TAIL_LINES])

    def _keep(self, lines: list[bytes]) -> None:
        # Most lines of a long log differ only in their numbers, so try each shape once.
        shapes = b"\n".join(lines).translate(_SAME_DIGITS).split(b"\n")
        telling = {shape for shape in set(shapes) if matching.sign_of(_plain(shape))}
        before = len(self._kept)
        for raw in compress(lines, map(telling.__contains__, shapes)):
            line = _plain(raw)
            found = matching.sign_of(line)
            # Each sign has its own limit, so many green lines cannot push out a red one.
            if found and self._counts[found[0]] < _LINES_OF_A_SIGN:
                self._counts[found[0]] += 1
                self._kept.append(line)
        self._has_dropped |= len(self._kept) - before < len(lines)

    @property
    def text(self) -> str:
        note = [_DROPPED] if self._has_dropped else []
        return "\n".join([*note, *self._kept, *map(_plain, [*self._tail, self._open])])


def _plain(raw: bytes) -> str:
    return _ESCAPE.sub("", raw[:_LINE_BYTES].decode("utf-8", "replace")).strip()


def judge(
    runs: Sequence[Run], output: str | None, passed: bool | None, *, was_cut: bool = False
) -> list[Result]:
    """One result for each run of a call. `passed` is the exit status of the whole call."""
    if was_cut:
        return [Result("none", "the call did not finish") for _ in runs]
    reader, text = Reader(), output or ""
    for start in range(0, len(text), _CHUNK):
        reader.feed(text[start : start + _CHUNK].encode("utf-8", "replace"))
    runs = [run._replace(filtered=_can_hide(run, text)) for run in runs]
    own, doubted = _share(runs, matching.marks(reader.text))
    results = []
    for run, marks in zip(runs, own):
        echoed = _echoed(run, runs, reader.text)
        if echoed is not None:
            run = run._replace(owns_pass=True, owns_failure=True)
        results.append(_result(run, marks, passed if echoed is None else echoed))
    for n in doubted:
        is_sure = passed and runs[n].owns_pass and any(mark.says == PASSES for mark in own[n])
        if results[n].state in ("passed", "unknown") and not is_sure:
            results[n] = Result("unknown", "the output shows a failure that can be another run's")
    return results


def _echoed(run: Run, runs: Sequence[Run], output: str) -> bool | None:
    """Whether the run passed, by the one line that an `echo $?` after it can have printed."""
    if not run.echo or sum(other.echo == run.echo for other in runs) > 1:
        return None
    before, after = re.escape(run.echo[0].lstrip()), re.escape(run.echo[1].rstrip())
    codes = re.findall(rf"(?m)^{before}(\d+){after}$", output)
    is_bare = not before + after  # any program can print a number
    is_sure = len(codes) == 1 and not (is_bare and not output.rstrip().endswith(codes[0]))
    return codes[0] == "0" if is_sure else None


def _can_hide(run: Run, output: str) -> bool:
    """Whether a failure of the run can be missing from this output."""
    if _LOST_END.search(output[:1000] + output[-100:]):
        return True
    return run.filtered and not (run.filters and all(_keeps(f, output) for f in run.filters))


def _keeps(words: tuple[str, ...], output: str) -> bool:
    """Whether a filter surely let the lines of a failure through."""
    program, text = "".join(words[:1]), " ".join(words[1:])
    if program == "head":
        # It cut nothing if it had room left. A harness can strip blank lines at the ends.
        limit = re.fullmatch(r"(?:-n ?|-|--lines=)(\d{1,9})", text or "-10")
        has_room = limit is not None and output.count("\n") + 3 < int(limit[1])
        return has_room and not _LOST_LINES.search(output)
    if program in ("grep", "egrep", "rg"):
        flags = "".join(word for word in words[1:] if word.startswith("-"))
        patterns = [word for word in words[1:] if not word.startswith("-") and not word.isdigit()]
        if len(patterns) != 1 or not re.fullmatch(r"(?:-[EivABC\d]+)*", flags):
            return False
        is_extended = "E" in flags or program != "grep"
        choices = [c.strip("^()") for c in patterns[0].split("|" if is_extended else "\\|")]
        if "v" in flags:
            return all(re.fullmatch(_NOISE, choice) for choice in choices)
        # go ends each red run with a line "FAIL", and its pattern must take that line.
        is_go = re.search(r"(?m)^ok\s+\S+\s+[\d(]", output[-1000:]) is not None
        takes = any((c.upper() if "i" in flags else c) == "FAIL" for c in choices)
        return is_go and takes and not re.search(r"[^\^(|]\(", patterns[0])
    return program in ("tail", "cat", "tee")


def _share(runs: Sequence[Run], marks: list[Mark]) -> tuple[list[list[Mark]], set[int]]:
    """Give each run its own lines. Also say which runs a failure with no clear owner can be of."""
    own: list[list[Mark]] = [[] for _ in runs]
    doubted: set[int] = set()
    for name in dict.fromkeys(mark.format for mark in marks):
        lines = [mark for mark in marks if mark.format == name]
        owners = _owners(runs, name)
        pieces = [lines] if len(owners) == 1 else _pieces(lines, [runs[n] for n in owners])
        if owners and len(pieces) == len(owners):
            for n, piece in zip(owners, pieces):
                own[n] += piece
        elif any(mark.says == FAILS for mark in lines):
            is_of_tests = name not in summaries.NO_TESTS
            tests = [n for n, run in enumerate(runs) if run.kind == "test" and is_of_tests]
            doubted.update(owners or tests)
    return own, doubted


def _owners(runs: Sequence[Run], name: str) -> list[int]:
    """The runs that can have printed the lines of a format."""
    able = [
        n
        for n, run in enumerate(runs)
        if name == summaries.ANY or name in summaries.FORMATS.get(run.runner, (name,))
    ]
    tasks = [n for n in able if runs[n].runner not in summaries.FORMATS]
    if name == summaries.ANY:
        return tasks or able
    if name in ("maven", "gradle", "tasks"):  # Each kind of run prints these.
        return able
    is_of_tests = name not in summaries.NO_TESTS
    return [n for n in able if (runs[n].kind == "test") == is_of_tests] or able


def _pieces(lines: list[Mark], runs: list[Run]) -> list[list[Mark]]:
    """Split the lines of one format at the end of each run."""
    wide = [n for n, run in enumerate(runs) if not _is_one_package(run)]
    is_green = not any(mark.says in (FAILS, STOPS) for mark in lines)
    has_one_wide = len(wide) == 1 and runs[wide[0]].runner == "go" and is_green
    by_package = not wide or has_one_wide
    pieces: list[list[Mark]] = [[]]
    for mark in lines:
        ends_package = re.match(r"(?:ok|FAIL|\?)\s", mark.line) is not None
        if mark.line == "FAIL" and by_package:
            continue  # go prints it before and after the line of the package.
        pieces[-1].append(mark)
        if mark.is_last or (by_package and ends_package):
            pieces.append([])
    if has_one_wide:  # Each other run has one piece at most, so those between are its own.
        later = len(runs) - wide[0]
        middle = [mark for piece in pieces[wide[0] : -later] for mark in piece]
        return [middle if n in wide else [] for n in range(len(runs))]
    # Lines after the last end can be of a run that crashed, or of the run before.
    return [] if any(mark.says in (FAILS, STOPS) for mark in pieces[-1]) else pieces[:-1]


def _is_one_package(run: Run) -> bool:
    """Whether a go run names one package, so that one line is its whole summary."""
    paths = re.findall(r"\s['\"]?(?:\.|[\w-]+\.\w+/)\S*", run.command)
    return run.runner == "go" and len(paths) <= 1 and "..." not in run.command


def _result(run: Run, marks: list[Mark], passed: bool | None) -> Result:
    if run.runs_nothing:
        return Result("none", "the command runs no check")
    said = {mark.says for mark in marks}
    if STOPS in said and not (passed and run.owns_pass):
        return Result("none", "the runner did not finish")
    if FAILS in said:
        return Result("failed", "the output shows a failure")
    is_green = bool(passed) and run.owns_pass
    is_red = passed is False and run.owns_failure
    if said == {MISSES} and not is_green:
        return Result("none", "the runner did not start")
    if run.kind == "test":
        marks = [mark for mark in marks if mark.format not in summaries.NO_TESTS]
        if _ran_no_test(run, marks, is_green) and not (is_red and WARNS in said):
            return Result("none", "no test ran")
    if is_red:
        return Result("failed", "the exit status shows a failure")
    if is_green:
        return Result("passed", "the exit status shows a pass")
    return _from_summary(run, marks, passed)


def _ran_no_test(run: Run, marks: list[Mark], is_green: bool) -> bool:
    said = {mark.says for mark in marks}
    # The tail of a long run can hold only its idle pieces.
    sees_all = is_green or (_is_one_package(run) and not run.filtered)
    if PASSES not in said:
        return EMPTY in said or (IDLE in said and sees_all)
    is_listed = is_green or "-run" in run.command or run.runner == "ctest"
    return is_listed and matching.skipped_all(marks)


def _from_summary(run: Run, marks: list[Mark], passed: bool | None) -> Result:
    """The result of a run whose exit status is hidden."""
    is_task = run.runner not in summaries.FORMATS
    # Any script can print the bare "OK" of unittest.
    good = [m for m in marks if m.says in (PASSES, CLEAN) and not (is_task and _is_bare_ok(m))]
    if not good:
        return Result("unknown", "the exit status is hidden, and the output has no summary")
    said = {mark.says for mark in marks}
    is_idle = (IDLE in said and PASSES not in said) or matching.skipped_all(marks)
    if run.kind == "test" and is_idle:
        return Result("unknown", "the end of the output does not show that a test ran")
    if any(mark.says in (WARNS, MISSES) for mark in takewhile(good[-1].__ne__, marks[::-1])):
        return Result("unknown", "the exit status is hidden, and the output shows an error")
    if run.filtered and not _is_complete(run, good):
        return Result("unknown", "a filter can have dropped a failure")
    if passed is False and run.owns_pass and is_task:
        return Result("unknown", "the call failed, and the task can be the cause")
    return Result("passed", "the summary shows a pass")


def _is_bare_ok(mark: Mark) -> bool:
    return mark.format == "unittest" and mark.says == CLEAN


def _is_complete(run: Run, good: list[Mark]) -> bool:
    """Whether the good lines that a filter left speak for all of the run."""
    name = good[-1].format
    if name in summaries.IN_TWO_LINES:
        return any(mark.says == CLEAN for mark in good)
    if name in summaries.IN_PIECES:
        return good[-1].is_last or _is_one_package(run)
    return True
