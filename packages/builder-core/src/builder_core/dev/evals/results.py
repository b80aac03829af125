"""Grades, and the result files: behaviour from `dev eval`, and wiring from `verify --record`."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timezone
from pathlib import Path
from typing import Annotated, Literal, Optional, TypeVar

from pydantic import Field, StringConstraints, model_validator

from builder_core.dev.evals import documents
from builder_core.dev.evals.documents import Document
from builder_core.dev.evals.fixtures import Fixture
from builder_core.errors import BuilderError

_FIX = "Restore the file from git. Only builder writes it."
_Date = Annotated[str, StringConstraints(pattern=r"^\d{4}-\d\d-\d\d$")]
#: Where the agent's answers came from.
Source = Literal["account", "script"]


class Mark(Document):
    bullet: str
    #: None if nothing graded it. pydantic cannot read `bool | None` on Python 3.9.
    met: Optional[bool]
    #: The failed check, or the grader's quote. It never goes into a result file.
    why: str


class Trial(Document):
    """The grades of one run of one fixture."""

    source: Source
    version: str
    model: str
    date: str
    marks: list[Mark]


class Entry(Document):
    """One fixture. It holds no word of the transcript."""

    fixture: str
    digest: str
    #: A scripted run cannot be put in this shape.
    source: Literal["account"]
    version: str
    model: str
    date: _Date
    runs: int
    met: int
    total: int
    #: For each bullet, the number of runs that met it.
    bullets: dict[str, int]
    #: Bullets that earlier results met. Each stays here until a run meets it again.
    lost: list[str]

    def met_bullets(self) -> list[str]:
        return [text for text, count in self.bullets.items() if count == self.runs > 0]

    @model_validator(mode="after")
    def _adds_up(self) -> Entry:
        if (self.met, self.total) != (len(self.met_bullets()), len(self.bullets)):
            raise ValueError("`met` and `total` do not agree with `bullets`")
        return self


class Behaviour(Document):
    harness: str
    fixtures: list[Entry] = Field(default_factory=list)
    #: The runs with --without.
    baseline: list[Entry] = Field(default_factory=list)


class Wiring(Document):
    harness: str
    version: str
    date: _Date
    passed: int
    total: int
    not_passed: list[str]

    @model_validator(mode="after")
    def _adds_up(self) -> Wiring:
        if self.passed + len(self.not_passed) != self.total:
            raise ValueError("`passed` and `total` do not agree with `not_passed`")
        return self


_Result = TypeVar("_Result", Behaviour, Wiring)


def today() -> str:
    return datetime.now(timezone.utc).date().isoformat()


def distinct(values: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(values))


def behaviour_path(folder: Path, harness: str) -> Path:
    return folder / "results" / f"{harness}.json"


def wiring_path(folder: Path, harness: str, major: str = "") -> Path:
    """`major` is one of the runner's LATER_MAJORS. Each has its own record."""
    return folder / "results" / "wiring" / f"{harness}{'@' if major else ''}{major}.json"


def _read(path: Path, model: type[_Result], harness: str) -> _Result | None:
    found = documents.read(path, model, _FIX) if path.exists() else None
    if found and found.harness != harness:
        fix = "Delete it. Each harness needs its own run."
        raise BuilderError(f"{path} holds the results of {found.harness!r}.", fix)
    return found


def behaviour(folder: Path, harness: str) -> Behaviour:
    return _read(behaviour_path(folder, harness), Behaviour, harness) or Behaviour(harness=harness)


def wiring(folder: Path, harness: str, major: str = "") -> Wiring | None:
    return _read(wiring_path(folder, harness, major), Wiring, harness)


def times_met(trials: list[Trial]) -> dict[str, int]:
    rows = zip(*(trial.marks for trial in trials))
    return {row[0].bullet: sum(mark.met is True for mark in row) for row in rows}


def _entry(fixture: Fixture, trials: list[Trial], earlier: Entry | None) -> Entry:
    if any(trial.source != "account" for trial in trials):
        raise BuilderError(
            "A scripted run shows no behaviour, so builder does not record it.",
            "Run the fixture with an account.",
        )
    counts = times_met(trials)
    unmet = [text for text, count in counts.items() if count < len(trials)]
    owed = [*earlier.met_bullets(), *earlier.lost] if earlier else []
    return Entry(
        fixture=fixture.name,
        digest=fixture.digest,
        source="account",
        version=distinct(trial.version for trial in trials),
        model=distinct(trial.model for trial in trials),
        date=trials[-1].date,
        runs=len(trials),
        met=len(counts) - len(unmet),
        total=len(counts),
        bullets=counts,
        lost=[text for text in unmet if text in owed],
    )


def record(
    folder: Path, harness: str, fixture: Fixture, trials: list[Trial], *, is_baseline: bool
) -> Entry:
    """Replace one fixture's entry. A baseline does not measure builder, so it loses nothing."""
    stored = behaviour(folder, harness)
    entries = stored.baseline if is_baseline else stored.fixtures
    named = {entry.fixture: entry for entry in entries}
    named[fixture.name] = _entry(fixture, trials, None if is_baseline else named.get(fixture.name))
    entries[:] = [named[name] for name in sorted(named)]
    documents.write(behaviour_path(folder, harness), stored)
    return named[fixture.name]
