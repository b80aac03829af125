"""The ledger and the outbox lose nothing."""

import json
import random
import select
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from builder_core.ledger import formats
from builder_core.soul import text
from support.machine import ROOT

ANSWERS = "SELECT topic FROM records WHERE kind = 'answer' ORDER BY at"
WRITER = f"""
import itertools, os, sys
sys.path.insert(0, {str(ROOT / "packages/builder-core/src")!r})
from builder_core.ledger import records
from builder_core.ledger.record import Record
sys.stdin.read()
for n in itertools.islice(itertools.count(), int(sys.argv[2])):
    pair = [Record("answer", f"{{sys.argv[1]}}.{{n}}", {{"verdict": "x" * 3000}}) for _ in "ab"]
    records.insert(*pair)
    os.write(1, f"{{sys.argv[1]}}.{{n}}\\n".encode())
"""


def outbox(machine):
    return sorted(machine.repo.glob(".builder/outbox/*.json"))


def writer(machine, name, count):
    command = ["python3", "-I", "-S", "-c", WRITER, str(name), str(count)]
    return subprocess.Popen(command, env=machine.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def use_sample(machine, version):
    machine.state.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("ledgers") / f"format-{version}.db", machine.ledger)


@pytest.mark.parametrize("version", range(1, formats.CURRENT + 1))
def test_the_sample_of_each_format_opens_whole(machine, version):
    use_sample(machine, version)
    tables = [
        name for (name,) in machine.sql("SELECT name FROM sqlite_master WHERE type = 'table'")
    ]
    before = {table: machine.sql(f"SELECT * FROM {table}") for table in tables}
    assert machine.sql("PRAGMA user_version") == [(version,)]
    assert machine.json("signals")["signals"]["channel"]["value"] == "#équipe"
    for step in ("canon", "signing", "autocompact", "gh"):
        machine.builder("answer", step, "never")
    # The sample answers superpowers, which comes before gstack.
    assert machine.json("next", "--harness", "claude")["id"] == "gstack"
    assert machine.sql("PRAGMA user_version") == [(formats.CURRENT,)]
    for table, rows in before.items():
        assert machine.sql(f"SELECT * FROM {table}")[: len(rows)] == rows


def test_a_new_ledger_is_private_and_uses_the_rollback_journal(machine):
    machine.builder("next")
    assert not machine.ledger.exists()
    machine.builder("answer", "gh", "never")
    assert machine.ledger.stat().st_mode & 0o777 == 0o600
    assert machine.sql("PRAGMA journal_mode") == [("delete",)]


def test_64_processes_write_to_a_new_ledger_at_once(machine):
    writers = [writer(machine, n, 1) for n in range(64)]
    for process in writers:
        process.stdin.close()  # the signal to start
    assert [process.wait() for process in writers] == [0] * 64
    assert sorted(machine.sql(ANSWERS)) == sorted((f"{n}.0",) for n in range(64) for _ in "ab")


def test_200_writers_killed_at_random_moments_leave_it_whole(machine):
    rng, confirmed = random.Random(3), set()
    for batch in range(50):
        writers = [writer(machine, f"{batch}-{n}", 10**6) for n in range(4)]
        for process in writers:
            process.stdin.close()
        if batch:  # the first batch can die while it makes the ledger
            select.select([process.stdout for process in writers], [], [])
        time.sleep(0.02)
        for process in writers:
            time.sleep(rng.random() * 0.01)
            process.kill()
        for process in writers:
            confirmed.update(process.stdout.read().decode().split())
            process.wait()
    machine.builder("next")
    counts = dict(machine.sql("SELECT topic, count(*) FROM records GROUP BY topic"))
    assert machine.sql("PRAGMA integrity_check") == [("ok",)]
    assert confirmed and confirmed <= set(counts)
    assert set(counts.values()) == {2}  # no transaction is stored in part


def damage(machine):
    machine.ledger.write_bytes(b"not a database " * 100)


def cut(machine):
    machine.ledger.write_bytes(machine.ledger.read_bytes()[:5000])


def make_too_new(machine):
    machine.sql("PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("harm", "fix"), [(damage, "move it aside"), (cut, "move it aside"), (make_too_new, "Upgrade")]
)
def test_an_unusable_ledger_is_kept_and_the_answer_waits(machine, harm, fix):
    machine.builder("answer", "gh", "never")
    good = machine.ledger.read_bytes()
    harm(machine)
    harmed = machine.ledger.read_bytes()
    assert fix in machine.builder("answer", "signing", "never", code=1).stderr
    assert fix in machine.builder("doctor", code=1).stdout
    given = machine.start_text()
    assert given.startswith(text.soul()) and fix in given.splitlines()[-1]
    assert machine.ledger.read_bytes() == harmed
    machine.ledger.write_bytes(good)
    machine.hook("post-tool")
    assert machine.sql(ANSWERS) == [("gh",), ("signing",)]


def test_a_newer_format_that_only_added_stays_usable(machine):
    machine.builder("answer", "gh", "never")
    machine.sql("INSERT INTO formats VALUES (999, 1)")
    make_too_new(machine)
    machine.builder("answer", "signing", "never")
    assert machine.sql("PRAGMA user_version") == [(999,)] and len(machine.sql(ANSWERS)) == 2


def test_a_locked_ledger_loses_nothing(machine):
    machine.builder("answer", "gh", "never")
    with closing(sqlite3.connect(machine.ledger, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert "Close that program" in machine.builder("answer", "signing", "never").stderr
        assert "has locked" in machine.start_text()
    machine.hook("post-tool")
    assert machine.sql(ANSWERS) == [("gh",), ("signing",)]


def test_the_outbox_is_seen_at_once_and_moved_exactly_once(machine):
    (machine.repo / "sub").mkdir()
    with machine.sandbox():
        done = machine.builder("answer", "canon", "never", "--json", cwd=machine.repo / "sub")
    assert json.loads(done.stdout)["next"]["id"] == "signing" and "read-only" in done.stderr
    assert machine.git("status", "--porcelain", "--untracked-files=all") == ""
    (waiting,) = outbox(machine)
    copy = waiting.read_bytes()
    for _ in range(2):  # the second time is a hook that died before it deleted the file
        waiting.write_bytes(copy)
        machine.hook("post-tool")
        assert (machine.sql(ANSWERS), outbox(machine)) == ([("canon",)], [])


def test_a_tracked_outbox_file_is_ignored(machine):
    with machine.sandbox():
        machine.builder("answer", "canon", "never")
    machine.git("add", "--force", ".builder")
    machine.start_text()
    assert machine.json("next")["id"] == "canon" and len(outbox(machine)) == 1
    assert machine.sql(ANSWERS) == []


@pytest.mark.parametrize(
    "change",
    [
        {"kind": "rule"},
        {"kind": "yes"},
        {"data": []},
        {"data": {}},
        {"at": "x"},
        {"topic": 1},
        {"id": "../x"},
    ],
)
def test_the_outbox_carries_only_whole_records_of_known_kinds(machine, change):
    record = {"kind": "answer", "topic": "gh", "data": {"verdict": "never"}, "id": "a", "at": 5}
    machine.write(".builder/outbox/a.json", json.dumps({**record, **change}))
    machine.write(".builder/outbox/b.json", json.dumps({**record, "id": "b", "topic": "signing"}))
    machine.write(".builder/outbox/c.json", '{"kind": "ans')
    machine.hook("post-tool")
    assert machine.sql("SELECT topic FROM records") == [("signing",)] and machine.failures() == []


def test_the_outbox_does_not_follow_a_link(machine):
    (machine.root / "elsewhere").mkdir()
    (machine.repo / ".builder").symlink_to(machine.root / "elsewhere")
    with machine.sandbox():
        assert "Remove the link" in machine.builder("answer", "gh", "never", code=1).stderr
    assert list((machine.root / "elsewhere").iterdir()) == []
