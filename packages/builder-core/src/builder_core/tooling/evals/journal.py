"""The finished runs of a batch, kept until it ends, so that the same command can resume it."""

from __future__ import annotations

import hashlib
import shutil
from pathlib import Path

from builder_core.basics import files, paths, registry
from builder_core.basics.errors import BuilderError
from builder_core.tooling.evals import documents, fixtures
from builder_core.tooling.evals.marks import Trial


class Journal:
    def __init__(self, *conditions: object) -> None:
        """A batch resumes only under the same conditions, and with the same code and skills."""
        code = fixtures.digest(
            [paths.PACKAGE, paths.skills(), *map(registry.file, registry.names())]
        )
        key = hashlib.sha256(ascii([code, *conditions]).encode()).hexdigest()[:16]
        self._folder = Path(paths.cache("evals", "batches", key))

    def _path(self, fixture: fixtures.Fixture, repeat: int) -> Path:
        return self._folder / f"{fixture.name}-{fixture.digest}-{repeat}.json"

    def get(self, fixture: fixtures.Fixture, repeat: int) -> Trial | None:
        try:
            return documents.read(self._path(fixture, repeat), Trial, "")
        except (FileNotFoundError, BuilderError):  # it is a cache, so the fixture runs again
            return None

    def put(self, fixture: fixtures.Fixture, repeat: int, trial: Trial) -> None:
        files.write(str(self._path(fixture, repeat)), trial.model_dump_json())

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
