"""The cost of each hook: at session start, around a tool call, and at the ends of a turn."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing

from builder_core.dev.bench.bench import Bench, Figure, write_all
from builder_core.plugin.verify.expect import expect
from builder_core.plugin.verify.remote import Remote
from builder_core.setup.steps import STEPS
from builder_core.text.quoting import shell_word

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


def measure_start(bench: Bench) -> Iterator[Figure]:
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


_HARMLESS = {
    "ls": "ls -la",
    "git status": "git status --short && git diff --stat | tail -n 3",
    "a commit": "git add -A && git commit -m \"$(cat <<'EOF'\nfix: keep the last row\nEOF\n)\"",
    "a test run": "cd . && uv run pytest -q tests/ 2>&1 | tail -n 20",
    "four tool families": "gh pr view 7; curl -s localhost:3000; npm test; kubectl get pods",
}


def measure_guard(bench: Bench) -> Iterator[Figure]:
    Remote(bench.rig)
    for name, command in _HARMLESS.items():
        expect(not bench.answer("pre-tool", **bench.shell(command)), f"{name} was held.")
        timing = bench.time_hook("pre-tool", None, None, **bench.shell(command))
        yield Figure(f"pre-tool, {name}", timing.bare_starts, "bare starts", 3)
    timing = bench.time_hook("pre-tool", tool_name="Bash", tool_input={"command": _HARMLESS["ls"]})
    yield Figure("pre-tool, ls, with no mark of its harness", timing.bare_starts, "bare starts", 3)
    timing = bench.time_hook("post-tool", None, None, **bench.shell("ls -la"))
    yield Figure("post-tool, ls", timing.bare_starts, "bare starts", 3)
    push = bench.shell("git push origin main")
    expect("builder holds" in bench.answer("pre-tool", **push), "The push was not held.")
    timing = bench.time_hook("pre-tool", None, None, **push)
    yield Figure("pre-tool, a held push", timing.bare_starts, "bare starts")


def measure_call(bench: Bench) -> Iterator[Figure]:
    write_all(bench.rig.project, {"plain.py": "A = 1\n"})
    log = bench.rig.root / "transcript"
    log.touch()
    calls = {
        "ls": bench.shell(_HARMLESS["ls"]),
        "git status": bench.shell("git status"),
        "a read": {**bench.edit("plain.py"), "tool_name": "Read"},
        "an edit": bench.edit("plain.py"),
    }
    kinds = ("pre-tool", "post-tool")
    for name, call in calls.items():
        fields = {**call, "transcript_path": str(log)}
        expect(bench.adapter.signs(fields), "The payload does not show its harness.")
        expect(not any(bench.answer(kind, **fields) for kind in kinds), f"{name} got an answer.")
        both = sum(bench.time_hook(kind, None, None, **fields).bare_starts for kind in kinds)
        yield Figure(f"pre-tool and post-tool, {name}", both, "bare starts")


def measure_push(bench: Bench) -> Iterator[Figure]:
    """Each commit adds 20 lines to each of 3 files."""
    rig = bench.rig
    Remote(rig)
    rig.builder("rules", "add", "allow", "push", "*")
    rig.run("git", "update-ref", "refs/remotes/origin/main", "HEAD")
    for number in range(100):
        line = f"    total = add_row(total, rows[{number}], currency=settings.currency)\n"
        for name in (f"part{(number + n) % 30}.py" for n in range(3)):
            with (rig.project / name).open("a", encoding="utf-8") as file:
                file.write(line * 20)
        rig.run("git", "add", "--all")
        rig.run("git", "-c", "gc.auto=0", "commit", "--quiet", "--message", "fix: add a row")
    push = bench.shell("git push origin main")
    expect("builder holds" not in bench.answer("pre-tool", **push), "The push was held.")
    forget = "import sqlite3, sys\nwith sqlite3.connect(sys.argv[1]) as db: db.execute(sys.argv[2])"
    reset = [bench.python, "-I", "-S", "-c", forget, str(bench.ledger), "DELETE FROM sends"]
    timing = bench.time_hook("pre-tool", None, reset, **push)
    yield Figure("pre-tool, a push of 100 commits", timing.bare_starts, "bare starts", 25)
    refs = f"main {rig.run('git', 'rev-parse', 'HEAD').strip()} refs/heads/main {'0' * 40}\n"
    timing = bench.time([bench.launcher, "gate", "pre-push", "origin", "url"], refs)
    yield Figure("pre-push gate, 100 commits", timing.bare_starts, "bare starts", 25)


def _grow(bench: Bench, start: int, end: int) -> None:
    texts = {f"src/part{n // 100}/file{n}.py": f"VALUE = {n % 500}\n" for n in range(start, end)}
    write_all(bench.rig.project, texts)
    time.sleep(1.1)  # git reads a file again on each status if it is as new as the index
    bench.rig.run("git", "add", "--all")
    bench.rig.run("git", "-c", "gc.auto=0", "commit", "--quiet", "--message", "chore: grow")


def measure_turn(bench: Bench) -> Iterator[Figure]:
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
