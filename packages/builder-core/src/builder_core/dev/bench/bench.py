"""An installed plugin in a throwaway home, and a way to time commands there."""

from __future__ import annotations

import json
import os
import shlex
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.plugin import install
from builder_core.plugin.verify.rig import Rig
from builder_core.system import process

_WARM_UP_ROUNDS = 2
#: A real call has the mark of its harness. With none, a hook must ask each adapter.
_CALL = {"tool_use_id": "call", "prompt_id": "turn"}


class Figure(NamedTuple):
    name: str
    #: None if the case did not run. `unit` then says why.
    value: float | None
    unit: str
    limit: float | None = None

    @property
    def met(self) -> bool | None:
        if self.value is None:
            return None
        return self.limit is None or self.value <= self.limit


class Timing(NamedTuple):
    seconds: float
    #: As a multiple of the command that ran beside it.
    bare_starts: float
    megabytes: float


def write_all(root: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")


class Bench:
    def __init__(self, rig: Rig, rounds: int) -> None:
        self.rig, self.rounds = rig, rounds
        self.launcher = str(rig.root / "plugin" / "bin" / "builder")
        self.ledger = rig.home / ".config" / "builder" / "ledger.db"
        self.python = os.path.realpath(sys.executable)
        # A harness whose hooks others share is the slowest: its payloads need a check of origin.
        self.adapter = max(registry.adapters(), key=lambda adapter: adapter.SHARED_HOOKS)
        install.write(str(rig.root / "plugin"))

    def hook(self, kind: str) -> list[str]:
        return [self.launcher, "hook", kind, "--harness", self.adapter.NAME]

    def shell(self, command: str) -> dict[str, object]:
        """The fields of a shell call, in the shape that most harnesses share."""
        return {"tool_name": "Bash", "tool_input": {"command": command}, **_CALL}

    def edit(self, path: str) -> dict[str, object]:
        change = {"file_path": str(self.rig.project / path), "old_string": "1", "new_string": "2"}
        return {"tool_name": "Edit", "tool_input": change, **_CALL}

    def answer(self, kind: str, **fields: object) -> str:
        """Run a hook once, so that a case can check that it times the right path."""
        return self._output(self.hook(kind), self._payload(fields))

    def time_hook(
        self, kind: str, rounds: int | None = None, reset: list[str] | None = None, **fields: object
    ) -> Timing:
        return self.time(self.hook(kind), self._payload(fields), rounds, reset)

    def time(
        self,
        command: list[str],
        stdin: str = "",
        rounds: int | None = None,
        reset: list[str] | None = None,
        warm_up: int = _WARM_UP_ROUNDS,
        beside: list[str] | None = None,
    ) -> Timing:
        """The median time. A bare start, or `beside`, runs before each run, under the same load."""
        source = self.rig.root / "stdin"
        source.write_text(stdin, "utf-8")
        bare = [self.python, "-I", "-S", "-c", "pass"]
        job = {
            "commands": [
                (reset or bare, os.devnull),
                (beside or bare, os.devnull),
                (command, str(source)),
            ],
            "rounds": warm_up + (rounds or self.rounds),
        }
        stopwatch = [self.python, "-I", "-S", str(Path(__file__).with_name("stopwatch.py"))]
        _, bares, runs = zip(*json.loads(self._output(stopwatch, json.dumps(job)))[warm_up:])
        if any(status for _, _, status in runs):
            raise BuilderError(f"`{shlex.join(command)}` failed.", "Run the tests to find why.")
        seconds = median(run[0] for run in runs)
        peak = max(run[1] for run in runs)
        return Timing(seconds, seconds / median(run[0] for run in bares), peak / 1e6)

    def _payload(self, fields: dict[str, object]) -> str:
        return json.dumps({"session_id": "bench", "cwd": str(self.rig.project), **fields})

    def _output(self, command: list[str], stdin: str) -> str:
        cwd = str(self.rig.project)
        return process.output(command, stdin=stdin, env=self.rig.env, cwd=cwd, seconds=600)
