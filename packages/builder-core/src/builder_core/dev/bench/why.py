"""The cost of `builder why`, and of the hooks on an edit, in a repository with a long record."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from builder_core.dev.bench.bench import Bench, Figure, write_all
from builder_core.dev.bench.repository import imported_commit
from builder_core.ledger.record import Record
from builder_core.plugin.verify.expect import expect
from builder_core.system import process
from builder_core.why import decision_file
from builder_core.why.decision import from_record

_COMMITS, _DECISIONS, _FILES = 10_000, 5000, 1000
_REASON = "Floats round badly, so a total of many rows can be wrong by a cent"


def _path(number: int) -> str:
    return f"src/part{number % _FILES // 50}/file{number % _FILES}.py"


def _history() -> Iterator[str]:
    """Each commit changes a file's last line. To blame its first line, git reads them all."""
    yield "reset refs/heads/work\nfrom refs/heads/main\n\n"
    yield imported_commit(0, "feat: start", "M 644 inline plain.py\ndata 6\nA = 1\n")
    for number in range(1, _COMMITS):
        text = f"FILE = {number % _FILES}\nVALUE = {number}\n"
        change = f"M 644 inline {_path(number)}\ndata {len(text)}\n{text}"
        yield imported_commit(number, f"feat: add part {number}\n", change)


def _fill(bench: Bench) -> None:
    """The decisions are copies of a real one, five for each file."""
    rig = bench.rig
    load = ["git", "fast-import", "--quiet"]
    process.output(load, stdin="".join(_history()), env=rig.env, cwd=str(rig.project))
    rig.run("git", "switch", "--quiet", "work")
    rig.run("git", "gc", "--quiet")
    decide = ("decide", "Store whole cents", "--why", _REASON, "--about")
    rig.builder("goal", "--for", "Shop owners", "--outcome", "Exact totals")
    rig.builder(*decide, f"{_path(0)}:1")
    with closing(sqlite3.connect(bench.ledger)) as db, db:
        query = "SELECT repository, topic, at, data FROM records WHERE kind = 'decision'"
        repository, topic, at, data = db.execute(query).fetchone()
        rows = (
            (f"{n:024x}"[::-1], repository, topic, at - 60 * n, data.replace(_path(0), _path(n)))
            for n in range(2, _DECISIONS)
        )
        db.executemany("INSERT INTO records VALUES (?, 'decision', ?, ?, ?, ?)", rows)
    rig.builder(*decide, _path(1))
    rig.builder("prove", "--", "true")


def _share(bench: Bench) -> None:
    """Put the decisions in files only, as a teammate's clone has them."""
    with closing(sqlite3.connect(bench.ledger)) as db, db:
        rows = db.execute("SELECT id, at, data FROM records WHERE kind = 'decision'").fetchall()
        db.execute("DELETE FROM records WHERE kind = 'decision'")
    calls = [from_record(Record("decision", "", json.loads(d), "", id, at)) for id, at, d in rows]
    texts = {f"docs/{decision_file.name(call)}": decision_file.render(call) for call in calls}
    write_all(bench.rig.project, {**texts, "builder.json": '{"decisions": "docs"}'})


def _time(bench: Bench, name: str, place: str, count: int) -> Figure:
    found = json.loads(bench.rig.builder("why", place, "--json"))
    expect(len(found["decisions"]) == count and found["commits"], f"why {place} is wrong.")
    timing = bench.time([bench.launcher, "why", place], rounds=min(bench.rounds, 15))
    return Figure(f"why, {name}", timing.bare_starts, "bare starts", 20)


def measure(bench: Bench) -> Iterator[Figure]:
    _fill(bench)
    yield _time(bench, "a file", _path(7), 5)
    yield _time(bench, "a line", f"{_path(7)}:1", 5)
    yield _time(bench, "no record", "plain.py", 0)

    kinds = ("pre-tool", "post-tool")
    bench.answer("session-start")
    told = "".join(bench.answer(kind, **bench.edit(_path(7))) for kind in kinds)
    expect(_REASON in told, "An edit got no decision.")
    for kind in kinds:
        expect(not bench.answer(kind, **bench.edit("plain.py")), "A plain edit got an answer.")
        timing = bench.time_hook(kind, None, None, **bench.edit("plain.py"))
        yield Figure(f"{kind}, an edit with no decision", timing.bare_starts, "bare starts", 3)
    _share(bench)
    yield _time(bench, "decisions in files", _path(7), 5)
