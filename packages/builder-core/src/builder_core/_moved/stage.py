"""The stage of an eval, whose `shell` gave a CompletedProcess."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from builder_core.dev.evals import stage
from builder_core.plugin.verify import rig


class Stage(stage.Stage):
    def shell(self, text: str) -> Any:
        ran = super().shell(text)
        done = CompletedProcess(["sh", "-c", text], ran.code or 0, ran.out, ran.err)
        vars(done).update(vars(ran))  # today's callers read it too
        return done


@contextmanager
def throwaway(settings: Any, files: Mapping[str, Path], *, online: bool) -> Iterator[Stage]:
    with rig.throwaway("work-", online=online) as place:
        yield Stage(place, settings, files)
