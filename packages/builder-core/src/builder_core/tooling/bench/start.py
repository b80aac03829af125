"""The cost of session start."""

from __future__ import annotations

from collections.abc import Iterator

from builder_core.basics.quoting import shell_word
from builder_core.tooling.bench.bench import Bench, Figure
from builder_core.tooling.verify.checks.expect import expect


def _put_behind_a_shim(bench: Bench) -> None:
    """Make the only python3 on PATH a script that waits 70 ms, as a version manager's does."""
    shims = bench.rig.root / "shims"
    shims.mkdir()
    script = f'#!/bin/sh\n/bin/sleep 0.07\nexec {shell_word(bench.python)} "$@"\n'
    (shims / "python3").write_text(script, "utf-8")
    (shims / "python3").chmod(0o755)
    (shims / "mkdir").symlink_to("/bin/mkdir")
    bench.rig.env.update(PATH=str(shims), XDG_CACHE_HOME=str(bench.rig.root / "new-cache"))


def measure(bench: Bench) -> Iterator[Figure]:
    expect("in place of the word builder" in bench.answer("session-start"), "The hook failed.")
    timing = bench.time_hook("session-start")
    yield Figure("session start", timing.bare_starts, "bare starts", 6)
    yield Figure("session start, memory", timing.megabytes, "MB", 25)
    _put_behind_a_shim(bench)
    shimmed = bench.time_hook("session-start")
    yield Figure("session start, python3 is a shim", shimmed.bare_starts, "bare starts", 6)
