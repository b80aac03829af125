"""State that earlier builders kept in other places. It is read, and never changed."""

from __future__ import annotations

import os

from builder_core.harness import registry
from builder_core.ledger.record import Record
from builder_core.system import files, paths
from builder_core.text import payload

FILES = ("intake/config.json", "intake/seen.txt", "code-graph/repos.txt")
VERDICTS = ("yes", "later", "never")


def to_read(name: str) -> str | None:
    """The new place of one of FILES. If that has nothing, the old place."""
    olds = (registry.setup(a.NAME).older_state_folder() for a in registry.adapters())
    places = [paths.home(name), *(os.path.join(folder, name) for folder in olds if folder)]
    return next((p for p in places if os.path.isfile(p) and files.read(p).strip()), None)


class JsonLedger:
    """The answers in ledger.json, which came before ledger.db."""

    def __init__(self) -> None:
        self.path = paths.home("ledger.json")
        self.answers: dict[str, Record] = {}
        self.onboarded = False
        #: What could not be read. All that could be read still counts.
        self.problem: str | None = None
        try:
            text = files.read(self.path) if os.path.exists(self.path) else ""
            fields = payload.decode(text.encode("utf-8", "replace").strip() or b"{}")
        except (OSError, ValueError) as error:
            self.problem = f"The older answers in {self.path} do not count: {error}."
            return
        self.onboarded = fields.get("onboarded") is True
        for step, answer in payload.table(fields, "answers").items():
            given = answer if isinstance(answer, dict) else {}
            verdict, at = payload.text(given, "verdict").strip().lower(), given.get("at", 0)
            if verdict in VERDICTS and isinstance(at, (int, float)):
                self.answers[step.lower()] = Record("answer", step, {"verdict": verdict}, at=at)
            else:
                self.problem = (
                    f"The answer for {step!r} in {self.path} has no valid verdict or time."
                )
