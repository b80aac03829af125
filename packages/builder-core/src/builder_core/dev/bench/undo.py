"""The cost of saves: at the start of a turn, and around a call that can destroy work."""

from __future__ import annotations

import time
from collections.abc import Iterator

from builder_core.dev.bench.bench import Bench, Figure, write_all
from builder_core.plugin.verify.expect import expect

_FILES, _CHANGED = 1000, 50
_LINES = "total = add_row(total, row, currency=settings.currency)\n" * 200
#: Each looks as if it could destroy something.
_HARMLESS = {
    "a redirect to a temporary file": 'ls > "/tmp/builder-bench-listing"',
    "a redirect to a new file": "ls > listing.txt 2>/dev/null",
    "rm of a cache": "rm -rf node_modules",
    "a new branch": "git checkout -b topic",
}


def _make_dirty(bench: Bench) -> None:
    rig = bench.rig
    names = [f"src/part{n // 100}/file{n}.py" for n in range(_FILES)]
    write_all(rig.project, {".gitignore": "node_modules\n.env\n", **{n: n for n in names}})
    time.sleep(1.1)  # git reads a file again on each status if it is as new as the index
    rig.run("git", "add", "--all")
    rig.run("git", "-c", "gc.auto=0", "commit", "--quiet", "--message", "chore: grow")
    write_all(rig.project, {name: name + _LINES for name in names[:: _FILES // _CHANGED]})
    write_all(rig.project, {".env": "A=1", **{f"node_modules/{n}/a.js": "" for n in range(200)}})
    time.sleep(3)  # a save reads a file again if it was new at the last one


def measure(bench: Bench) -> Iterator[Figure]:
    rig = bench.rig
    _make_dirty(bench)
    rig.builder("off", "undo")
    without = bench.time_hook("prompt", prompt="Go on.").bare_starts
    rig.builder("on", "undo")
    added = bench.time_hook("prompt", prompt="Go on.").bare_starts - without
    yield Figure(f"a turn's save, {_CHANGED} files as they were", added, "bare starts", 3)
    saved = rig.project / "src/part0/file0.py"
    saved.unlink()
    rig.builder("undo")
    expect(saved.exists() and _LINES in saved.read_text("utf-8"), "The turn made no save.")

    for name, command in _HARMLESS.items():
        expect(not bench.answer("pre-tool", **bench.shell(command)), f"{name} was held.")
        timing = bench.time_hook("pre-tool", None, None, **bench.shell(command))
        yield Figure(f"pre-tool, {name}", timing.bare_starts, "bare starts", 3)
    for name, command in (
        ("rm of a committed file", "rm src/part0/file1.py"),
        (f"a reset that saves {_CHANGED} files", "git reset --hard"),
    ):
        timing = bench.time_hook("pre-tool", None, None, **bench.shell(command))
        yield Figure(f"pre-tool, {name}", timing.bare_starts, "bare starts")
