"""The cost of the prompt and stop hooks in large repositories."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator

from builder_core.tooling.bench.bench import Bench, Figure
from builder_core.tooling.verify.checks.expect import expect


def _grow(bench: Bench, start: int, end: int) -> None:
    for number in range(start, end):
        path = bench.rig.project / f"src/part{number // 100}/file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"VALUE = {number % 500}\n", "utf-8")
    time.sleep(1.1)  # git reads a file again on each status if it is as new as the index
    bench.rig.run("git", "add", "--all")
    bench.rig.run("git", "-c", "gc.auto=0", "commit", "--quiet", "--message", "chore: grow")


def measure(bench: Bench) -> Iterator[Figure]:
    rig, rounds = bench.rig, min(bench.rounds, 15)
    (rig.project / "builder.json").write_text(json.dumps({"checks": {"test": "true"}}), "utf-8")
    for start, size in ((0, 5000), (5000, 50_000)):
        _grow(bench, start, size)
        (rig.project / "new.py").write_text(f"# {size}\n", "utf-8")
        status = bench.time(["git", "status"], rounds=rounds).bare_starts
        yield Figure(f"git status, {size:,} files", status, "bare starts")
        prompt = bench.time_hook("prompt", rounds, prompt="Go on.")
        yield Figure(f"prompt, {size:,} files", prompt.bare_starts, "bare starts", 2 * status + 5)
        # Each round is a whole turn: a prompt, then an edit, with an older receipt to compare.
        rig.builder("prove")
        begin = 'echo \'{"session_id": "bench", "prompt": "Go on."}\' | "$@" && echo A=1 >> new.py'
        turn = ["sh", "-c", begin, "sh", *bench.hook("prompt")]
        rig.run(*turn)
        expect("no fresh proof" in bench.answer("stop"), "The stop hook gave no nudge.")
        stop = bench.time_hook("stop", rounds, turn)
        yield Figure(f"stop, {size:,} files", stop.bare_starts, "bare starts", 2 * status + 5)
