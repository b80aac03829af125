"""The cost of `builder status`, with a long history."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing

from builder_core.dev.bench.bench import Bench, Figure, write_all
from builder_core.harness import registry
from builder_core.plugin.verify.expect import expect
from builder_core.plugin.verify.remote import Remote
from builder_core.record.work import UNASKED

_ROWS = 100_000
_FILES = 1000
_SESSIONS = 5
_LOG_MEGABYTES = 20
_MONTH = 30 * 24 * 3600


def _age_ledger(bench: Bench) -> None:
    """Old copies of the rows that status reads: receipts, decisions, sessions and holds."""
    numbers = (
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < :count) INSERT"
    )
    records = f"""{numbers} INTO records SELECT id || i, kind, repository, topic, at - :age - i,
        json_set(data, '$.{UNASKED}', 1)
        FROM n, (SELECT * FROM records WHERE kind = :kind LIMIT 1)"""
    holds = f"""{numbers} INTO holds (code, harness, session, action, about, at)
        SELECT code, harness, session, i, about, at - :age - i FROM n, (SELECT * FROM holds)"""
    kinds = ("proof", "decision", "session")
    values = {"count": _ROWS // (len(kinds) + 1), "age": _MONTH}
    with closing(sqlite3.connect(bench.ledger)) as db, db:
        db.executemany(records, [{**values, "kind": kind} for kind in kinds])
        db.execute(holds, values)
        expect(db.total_changes == _ROWS, f"The ledger got {db.total_changes:,} rows.")


def measure(bench: Bench) -> Iterator[Figure]:
    rig = bench.rig
    Remote(rig)
    write_all(rig.project, {f"src/file{n}.py": f"VALUE = {n}\n" for n in range(_FILES)})
    time.sleep(1.1)  # git reads a file again on each status if it is as new as the index
    rig.run("git", "add", "--all")
    rig.run("git", "commit", "--quiet", "--message", "chore: grow")
    write_all(rig.project, {"src/file0.py": "VALUE = -1\n"})
    registry.every(registry.samples)[bench.adapter.NAME].write_logs(
        rig.home, rig.project, _LOG_MEGABYTES
    )
    for session in json.loads(rig.builder("sessions", "list", "--json"))[:_SESSIONS]:
        bench.answer("prompt", session_id=session["id"], prompt="Go on.")
    bench.answer("pre-tool", session_id=session["id"], **bench.shell("git push origin main"))
    rig.builder("goal", "--for", "Shop owners", "--outcome", "Exact totals")
    rig.builder("decide", "Store whole cents", "--why", "Floats round badly")
    rig.builder("prove", "--", "true")
    _age_ledger(bench)

    shown = json.loads(rig.builder("status", "--json"))
    titles = [each["title"] for each in shown["sessions"] if each["title"]]
    is_whole = shown["waits"][0]["code"] and shown["goal"] and shown["proof"]["proved"]
    expect(is_whole and len(titles) == _SESSIONS, "The status lacks a part.")
    command = [bench.launcher, "status"]
    yield Figure(
        f"status, {_ROWS:,} ledger rows", bench.time(command).bare_starts, "bare starts", 12
    )
    first = bench.time(command, reset=["rm", "-r", str(rig.home / ".cache/builder/titles")])
    yield Figure("status, each session new to it", first.bare_starts, "bare starts")
