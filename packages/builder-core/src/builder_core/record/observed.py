"""A receipt for a named check that the agent runs by itself, with no `builder prove`."""

from __future__ import annotations

import os
import time

from builder_core.errors import BuilderError
from builder_core.harness.events import Event
from builder_core.system import cache, repository

_SECONDS = 20


def _steps(text: str, cwd: str) -> list[object] | None:
    """What the text runs, apart from `cd`. None if its exit status can hide a failure."""
    from builder_core.shell import reader

    commands = [command for command in reader.read(text, cwd) if command.program != "cd"]
    if not commands or not all(command.decides_status for command in commands):
        return None
    return [(c.words, c.cwd and os.path.realpath(c.cwd), c.env, c.via) for c in commands]


def _candidates(event: Event) -> dict[str, str]:
    """A quick filter, since each tool call comes this way."""
    root = repository.project_root(event.cwd)
    if event.tool.kind != "shell" or not os.path.isfile(os.path.join(root, "builder.json")):
        return {}
    from builder_core.config import Project

    try:
        checks = Project(root).checks()
    except BuilderError:  # `builder prove` and the stop gate report it
        return {}
    return {name: text for name, text in checks.items() if text.split()[0] in event.tool.command}


def note_start(event: Event) -> None:
    if _candidates(event):
        cache.put("checks", event.call_key(), "")


def _named_check(event: Event, candidates: dict[str, str]) -> str | None:
    root = repository.project_root(event.cwd)
    cwd = os.path.realpath(os.path.join(event.cwd, event.tool.cwd))
    for name, text in candidates.items():
        if (event.tool.command.strip(), cwd) == (text, root):
            return name
    try:
        ran = _steps(event.tool.command, cwd)
        return next(
            (n for n, text in candidates.items() if ran and ran == _steps(text, root)), None
        )
    except BuilderError:
        return None


def record(event: Event) -> None:
    candidates = _candidates(event)
    if not candidates:
        return
    from builder_core.harness import registry

    started = cache.take("checks", event.call_key())
    registry.adapter(event.harness).confirm(event)
    name = _named_check(event, candidates) if event.tool.passed is not None else None
    if name:
        _store(event, name, candidates[name], started)


def _store(event: Event, name: str, command: str, started: float | None) -> None:
    from builder_core.ledger import records
    from builder_core.record import receipt
    from builder_core.record.line import Line
    from builder_core.record.tree import Tree

    line, now = Line(event.cwd), time.time()
    if line.found is None:
        return
    tree = Tree(line.found, _SECONDS)
    # pre-tool can start no process, so there is no earlier fingerprint. File times stand in.
    paths = (os.path.join(line.found.root, changed) for changed in tree.dirty)
    moved = started and any(os.path.lexists(p) and os.lstat(p).st_ctime > started for p in paths)
    made = receipt.make(
        line,
        command,
        name=name,
        code=0 if event.tool.passed else 1,
        seconds=started and now - started,
        output=event.tool.output,
        fingerprint=None if moved else tree.fingerprint(),
        cause="the tree changed during the run" if moved else None,
    )
    records.add(made, event.cwd)
