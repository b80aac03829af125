"""The cost of session start."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing

from builder_core.basics.quoting import shell_word
from builder_core.habits.setup.steps import STEPS
from builder_core.tooling.bench.bench import Bench, Figure
from builder_core.tooling.verify.checks.expect import expect

_ROWS = 100_000
_SIGNALS = ".cache/builder/signals.json"


def _script(bench: Bench, folder: str, name: str, body: str) -> str:
    path = bench.rig.root / folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", "utf-8")
    path.chmod(0o755)
    return str(path.parent)


def _fill_ledger(bench: Bench) -> None:
    """Old answers of "later", so that every step is open again and every signal is needed."""
    bench.rig.builder("answer", "canon", "yes")
    bench.rig.builder("goal", "--for", "Shop owners", "--outcome", "Exact totals")
    bench.rig.builder("decide", "Store whole cents", "--why", "Floats round badly")
    bench.rig.builder("prove", "--", "true")
    at, data = time.time() - 30 * 24 * 3600, '{"verdict": "later"}'
    rows = ((f"r{n}", STEPS[n % len(STEPS)].id, at - n, data) for n in range(_ROWS))
    with closing(sqlite3.connect(bench.ledger)) as db, db:
        db.executemany("INSERT INTO records VALUES (?, 'answer', '', ?, ?, ?)", rows)


def _reset(bench: Bench, *forget: str) -> list[str]:
    """Forget the offers and some files, so that each round takes the longest path."""
    code = (
        "import os, sqlite3, sys\n"
        "with sqlite3.connect(sys.argv[1]) as db: db.execute(sys.argv[2])\n"
        "for path in sys.argv[3:]: os.unlink(path)"
    )
    query = "DELETE FROM records WHERE kind = 'offer'"
    gone = (str(bench.rig.home / name) for name in forget)
    return [bench.python, "-I", "-S", "-c", code, str(bench.ledger), query, *gone]


def _time_start(bench: Bench, name: str, *, forget: tuple[str, ...] = ()) -> Iterator[Figure]:
    timing = bench.time_hook("session-start", reset=_reset(bench, *forget))
    yield Figure(name, timing.bare_starts, "bare starts", 6)
    if forget:
        yield Figure("session start, memory", timing.megabytes, "MB", 25)


def measure(bench: Bench) -> Iterator[Figure]:
    _fill_ledger(bench)
    expect("Setup step" in bench.answer("session-start"), "The hook gave no setup step.")
    yield from _time_start(bench, f"session start, {_ROWS:,} ledger rows")
    yield from _time_start(bench, "session start, no cached signals", forget=(_SIGNALS,))

    path = bench.rig.env["PATH"]
    for name in ("gh", "git", "matchblox"):
        bench.rig.env["PATH"] = f"{_script(bench, 'hung', name, 'exec /bin/sleep 30')}:{path}"
    hung = bench.time_hook("session-start", rounds=3, reset=_reset(bench, _SIGNALS))
    expect(hung.seconds > 0.5, "The probes did not run.")
    yield Figure("session start, every probe hangs", hung.seconds, "s", 1)

    # The only python3 on PATH waits 70 ms, as a version manager's shim does.
    shim = f'/bin/sleep 0.07\nexec {shell_word(bench.python)} "$@"'
    _script(bench, "shims", "mkdir", 'exec /bin/mkdir "$@"')
    bench.rig.env["PATH"] = _script(bench, "shims", "python3", shim)
    (bench.rig.home / ".cache/builder/python").unlink()
    yield from _time_start(bench, "session start, python3 is a shim")
