"""Tell from the name of a task or a script what kind of check it is."""

from __future__ import annotations

import re

from builder_core.checks.runners import BUILD, LINT, TEST, TYPE

_NO_CHECK = re.compile(
    r"\b(install|setup|clean|deps|deploy|publish|release|push|upload|gen|generate|update|seed|"
    r"init|start|stop|up|down|serve|server|new|create|prepare|reset|help|list|report|open|"
    r"harness|helpers?|utils?|data|fixtures?|env|config|db)\b"
)
_KINDS = (
    (BUILD, re.compile(r"^(build|compile)\b")),
    (TYPE, re.compile(r"\b(typechecks?|type check|check types?|types|typing|tsc|mypy|pyright)\b")),
    (LINT, re.compile(r"\b(lint|linters?|eslint|ruff|vet|clippy)\b")),
    (LINT, re.compile(r"\b(fmt|format|prettier|spotless|style)\b.*\bcheck|\bcheck (fmt|format)")),
    (TEST, re.compile(r"\b(tests?|runtests|specs?|e2e|pytest|unittest|jest|vitest|rspec)\b")),
    (TEST, re.compile(r"^(run )?(checks?|ci|verify|validate|unit|integration|coverage)( all)?$")),
    (BUILD, re.compile(r"\bbuild$")),
    (LINT, re.compile(r"^check\b|\bcheck$")),
)


def words_of(task: str) -> str:
    """`test:unit`, `test_unit` and `testUnit` are all "test unit"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", task[:200])
    return " ".join(re.findall(r"[a-z0-9]+", spaced.lower()))


def kind_of(task: str) -> str | None:
    words = words_of(task)
    if _NO_CHECK.search(words):
        return None
    return next((kind for kind, pattern in _KINDS if pattern.search(words)), None)
