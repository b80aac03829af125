"""What `builder ticket review` needs from an adapter's optional `reviewer.py`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from builder_core.harness import registry
from builder_core.harness.contract import Reviewer as Reviewer


class Place(NamedTuple):
    """Where one review runs."""

    program: str
    worktree: str
    #: A temporary folder that holds the diff. The reviewer must be able to read it.
    folder: str
    #: The caller's variables, without those of any agent session.
    env: dict[str, str]


class Launch(NamedTuple):
    #: The words after the program's name. The prompt comes on standard input.
    arguments: list[str]
    #: Variables to add.
    env: dict[str, str]


class Answer(NamedTuple):
    text: str
    #: The harness's own words, if it reports that the run failed.
    failure: str | None = None


def every() -> dict[str, Reviewer]:
    return registry.every(registry.reviewer)


def events(output: str) -> Iterator[dict[str, Any]]:
    """The JSON objects of an output that has one on each line. Other lines are skipped."""
    for line in output.split("\n"):
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(event, dict):
            yield event
