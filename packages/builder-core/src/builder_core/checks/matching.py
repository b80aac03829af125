"""Find the lines of an output that the table in `summaries.py` knows."""

from __future__ import annotations

import re
from typing import NamedTuple

from builder_core.checks.summaries import CLEAN, EMPTY, IDLE, NOTES, PASSES, TABLE


class Mark(NamedTuple):
    """A line of output that matches a sign."""

    format: str
    says: str
    line: str
    is_last: bool


_SIGNS = [(name, sign) for name, signs in TABLE.items() for sign in signs]
_LINE = re.compile("|".join(f"(?:{sign.pattern})(?P<s{n}>)" for n, (_, sign) in enumerate(_SIGNS)))
# What mise, turbo, pnpm and docker compose put before each line of a task, and rtk's tick.
_LABEL = re.compile(
    r"(?:\[[\w:./@ -]+\]|[\w@/.-]+[: ](?:test|lint|type|check|build|e\de)[\w:-]*:"
    r"|[\w.-]+-\d+ +\||[✓✗]) +"
)
# What Playwright prints between its count of failures and its count of passes.
_LISTED = re.compile(r"\d+ (?:skipped|flaky|did not run)$|(?:\[.*\] \u203a )?\S+:\d+:\d+ \u203a ")


def sign_of(line: str) -> tuple[int, str] | None:
    """The number of the sign that a stripped line matches, and the line without a task's label."""
    found = _LINE.match(line)
    if not found and (label := _LABEL.match(line)):
        line = line[label.end() :]
        found = _LINE.match(line)
    return (int(str(found.lastgroup)[1:]), line) if found else None


def marks(text: str) -> list[Mark]:
    """Each line of a text, stripped and with no colours, that says something about a result."""
    found: list[Mark] = []
    has_start = False
    for line in filter(None, text.split("\n")):
        if matched := sign_of(line):
            name, sign = _SIGNS[matched[0]]
            mark = Mark(name, sign.says, matched[1], sign.is_last)
            if mark.says == PASSES and name in ("unittest", "mix"):
                mark = mark._replace(says=_without_skips(mark, found[-1].line if found else ""))
            if mark.says == PASSES and name == "playwright" and not has_start:
                mark = mark._replace(says=NOTES)  # The tail can have lost the count of failures.
            found.append(mark)
        has_start = has_start or not _LISTED.match(line)
    return found


def _without_skips(mark: Mark, before: str) -> str:
    """unittest and mix count a skipped test as a test, so subtract those."""
    if mark.format == "mix":
        ran = _sum(r"(\d+) (?:doctest|propert|test)", mark.line)
        # Newer versions put the excluded tests in brackets, and leave them out of the count.
        return PASSES if ran > _sum(r", (\d+) (?:skipped|excluded)", mark.line) else EMPTY
    skipped = _sum(r"skipped=(\d+)", mark.line)
    if before.startswith("Ran "):
        return PASSES if _sum(r"Ran (\d+)", before) > skipped else EMPTY
    return IDLE if skipped else CLEAN


def _sum(pattern: str, line: str) -> int:
    return sum(map(int, re.findall(pattern, line)))


def skipped_all(found: list[Mark]) -> bool:
    """Whether go or ctest, which call a skipped test a pass, list only skipped tests."""
    lines = "\n".join(mark.line for mark in found)
    if "--- SKIP: " in lines:
        return "--- PASS: " not in lines
    return 0 < lines.count(" (Skipped)") == _sum(r"tests passed.* out of (\d+)", lines)
