"""What `builder ticket review` needs from an adapter's optional `reviewer.py`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from builder_core.harness import registry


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


class Reviewer(Protocol):
    """`builder_<name>/reviewer.py`. Standard library only."""

    #: Who makes the harness's models. None for a harness that serves many vendors.
    VENDOR: str | None
    #: A model whose name holds one of these words is from that vendor, in any harness.
    MODEL_WORDS: tuple[str, ...]
    #: What the harness tells its commands about their session, besides the adapter's variables.
    SESSION_VARIABLES: tuple[str, ...]

    def launch(self, place: Place) -> Launch:
        """A headless run that cannot write, calls no MCP or web tool, and runs no hook."""

    def answer(self, output: str) -> Answer:
        """The final answer in the run's standard output, which can hold anything."""


def every() -> dict[str, Reviewer]:
    names = [adapter.NAME for adapter in registry.adapters()]
    return {n: registry.part(n, "reviewer") for n in names if registry.has_part(n, "reviewer")}


def events(output: str) -> Iterator[dict[str, Any]]:
    """The JSON objects of an output that has one on each line. Other lines are skipped."""
    for line in output.split("\n"):
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(event, dict):
            yield event
