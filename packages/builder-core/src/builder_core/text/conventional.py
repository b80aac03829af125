"""Conventional Commits: the rule for one subject line."""

from __future__ import annotations

import re
from collections.abc import Iterable

from builder_core.text import marker_kinds

TYPES = (
    "build",
    "chore",
    "ci",
    "docs",
    "feat",
    "fix",
    "perf",
    "refactor",
    "revert",
    "style",
    "test",
)

_SUBJECT = re.compile(r"(?P<type>[A-Za-z]+)(\([^()\s][^()]*\))?!?: +\S")
_WRITTEN_BY_GIT = re.compile(
    r"Merge (remote-tracking )?(branch|branches|tags?|commits?) '"
    r"|Merge pull request #\d"
    r"|Merge [0-9a-f]{7,} into "
    r"|Merge \S*[/:]\S*( into \S+)?$"
    r'|(Revert|Reapply) ".+"'
)


def problem(subject: str, markers: Iterable[str] = ()) -> str | None:
    """The cause and the fix, on one line, or None. It never repeats a word of the subject.

    A marker's subject passes. `markers` has the full names of a project's own kinds.
    """
    line = subject.lstrip("\ufeff").strip().partition("\n")[0].rstrip()
    kinds = (*(kind.name for kind in marker_kinds.BUILT_IN), *markers)
    if _WRITTEN_BY_GIT.match(line) or line.startswith(tuple(f"{kind}: " for kind in kinds)):
        return None
    if line.startswith(("fixup! ", "squash! ", "amend! ")):
        return "The subject marks a commit to squash. Run `git rebase -i --autosquash`."
    found = _SUBJECT.match(line)
    if not found:
        return (
            "The subject is not a Conventional Commit. "
            "Write `TYPE: summary` or `TYPE(SCOPE): summary`, such as `fix: keep the last row`."
        )
    if found["type"] not in TYPES:
        return f"The subject's type is not known. Use one of: {', '.join(TYPES)}."
    return None
