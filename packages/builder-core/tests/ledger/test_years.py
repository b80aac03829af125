"""Backups, pruning and damage: the ledger lasts."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from builder_core.ledger import formats

DAY = 24 * 3600
PUSH = "git push origin main"
TABLES = ("records", "rules", "holds", "sends")
TAILS = "SELECT json_extract(data, '$.tail') FROM records WHERE kind = 'proof' ORDER BY at"


def sample(version):
    return Path(__file__).with_name("ledgers") / f"format-{version}.db"


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump())


def push(machine):
    call = {"tool_name": "Bash", "tool_input": {"command": PUSH}}
    return machine.hook("pre-tool", "codex", call)


def decide(machine, text):
    machine.builder("decide", text, "--why", "It is exact")


def age(machine, days):
    for table in ("records", "holds", "sends"):
        machine.sql(f"UPDATE {table} SET at = at - ?", days * DAY)


@pytest.fixture
def used(machine):
    machine.git("remote", "add", "origin", "https://example.invalid/shop.git")
    machine.builder("goal", "--for", "Shop owners", "--outcome", "Exact totals")
    decide(machine, "Store cents")
    machine.builder("prove", "--", "echo", "old output")
    machine.builder("rules", "add", "deny", "publish", "*")
    assert "builder holds" in push(machine)
    return machine


def test_a_session_start_prunes_only_old_holds_and_output(used, released):
    age(used, 31)
    used.builder("prove", "--", "echo", "new output")
    push(used)
    lasting = ("records WHERE kind IN ('goal', 'decision')", "rules", "sends")
    before = [used.sql(f"SELECT * FROM {rows}") for rows in lasting]
    rest = "SELECT id, at, json_remove(data, '$.tail') FROM records WHERE kind = 'proof' ORDER BY 2"
    receipts = used.sql(rest)
    used.start_text()
    assert used.sql(TAILS) == [("",), ("new output\n",)] and used.sql(rest) == receipts
    assert used.sql("SELECT at > ? FROM holds", time.time() - DAY) == [(1,)]
    assert [used.sql(f"SELECT * FROM {rows}") for rows in lasting] == before
    assert "Store cents" in released("report") and used.failures() == []
    age(used, 31)
    used.start_text()
    assert used.sql(TAILS)[1] == ("new output\n",)  # not twice a day
    os.utime(used.home / ".cache/builder/pruned/ledger", (0, 0))
    used.sql("UPDATE records SET at = at + ? WHERE instr(data, 'new output')", DAY / 2)
    used.start_text()
    assert used.sql(TAILS) == [("",), ("",)]


def test_many_old_rows_go_in_steps_and_prune_shrinks_the_file(used):
    used.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3500)"
        " INSERT INTO records SELECT id || i, kind, repository, topic, at - ? - i,"
        " json_set(data, '$.tail', ?) FROM n, records WHERE kind = 'proof'",
        *(40 * DAY, "x" * 2000),
    )
    size = used.ledger.stat().st_size
    for left in (2501, 1501):
        used.start_text()
        assert sum(bool(tail) for (tail,) in used.sql(TAILS)) == left
    assert used.sql("PRAGMA freelist_count")[0][0] > 1500
    pruned = used.json("ledger", "prune")
    assert pruned["outputs"] == 1500 and pruned["bytes"] < size / 4
    assert len(used.sql(TAILS)) == 3501


@pytest.mark.parametrize("harm", ["none", "garbage", "cut", "page", "gone"])
def test_a_restore_brings_the_backup_back_and_keeps_what_it_replaces(used, harm):
    backup = used.root / "my copy?#%41.db"
    used.builder("ledger", "backup", backup)
    saved = dump(used.ledger)
    decide(used, "Round once")
    later, raw = dump(used.ledger), used.ledger.read_bytes()
    page = raw[:8192] + b"\xff" * 4096 + raw[12288:]
    raw = {"garbage": b"no database " * 99, "cut": raw[:5000], "page": page}.get(harm, raw)
    used.ledger.write_bytes(raw)
    if harm == "gone":
        shutil.rmtree(used.state)
    kept = used.json("ledger", "restore", backup)["replaced"]
    assert dump(used.ledger) == saved == dump(backup)
    assert {path.stat().st_mode & 0o777 for path in (backup, used.ledger)} == {0o600}
    if harm == "none":
        assert dump(kept) == later
    else:
        assert (kept and Path(kept).read_bytes()) == (None if harm == "gone" else raw)


def test_a_wrong_file_changes_nothing(used):
    before = used.ledger.read_bytes()
    with closing(sqlite3.connect(used.repo / "other.db")) as db:
        db.execute("CREATE TABLE other (a)")
    with closing(sqlite3.connect(used.write("new.db", before))) as db:
        db.execute("PRAGMA user_version = 999")
    for name, raw in {"empty": b"", "text": "BEGIN;\n" * 99, "cut": before[:9000]}.items():
        used.write(name, raw)
    for name in ("empty", "text", "cut", "other.db", "new.db", "missing", "."):
        assert str(used.repo) in used.builder("ledger", "restore", name, code=1).stderr
    (used.repo / "link").symlink_to(used.state)
    for name in ("text", "missing/copy.db", "link/copy.db"):
        assert "Name a" in used.builder("ledger", "backup", name, code=1).stderr
    assert used.ledger.read_bytes() == before and not (used.state / "backups").exists()
    assert (used.repo / "text").read_text() == "BEGIN;\n" * 99


def test_a_backup_in_wal_mode_gives_a_ledger_that_a_sandbox_can_read(used):
    used.builder("ledger", "backup", "copy.db")
    with closing(sqlite3.connect(used.repo / "copy.db")) as db:
        db.execute("PRAGMA journal_mode = WAL")
    used.builder("ledger", "restore", "copy.db")
    assert used.sql("PRAGMA journal_mode") == [("delete",)]


@pytest.mark.parametrize("version", range(1, formats.CURRENT + 1))
@pytest.mark.parametrize("way", ["copy", "dump", "restore"])
def test_each_format_opens_and_the_release_works_on_it(machine, released, version, way):
    machine.state.mkdir(parents=True)
    if way == "dump":
        with closing(sqlite3.connect(machine.ledger)) as db:
            db.executescript("\n".join(dump(sample(version))))
    elif way == "copy":
        shutil.copy(sample(version), machine.ledger)
    else:
        machine.builder("ledger", "restore", sample(version))
    assert machine.json("signals")["signals"]["channel"]["value"] == "#équipe"
    assert "damaged" not in machine.builder("doctor", code=1).stdout
    decide(machine, "Store cents")
    assert set(dump(sample(version))) <= set(dump(machine.ledger))
    is_migrated = version < formats.CURRENT and way != "restore"
    backups = [dump(path) for path in machine.state.glob("backups/*")]
    assert backups == [dump(sample(version))] * is_migrated
    released("decide", "Round once", "--why", "Sums drift")
    assert all(text in released("decisions") for text in ("Store cents", "Round once"))
    assert not list(machine.repo.glob(".builder/outbox/*.json"))


@pytest.mark.parametrize(
    "change",
    ["data = '{\"te'", "data = '[]'", "data = '{}'", "data = CAST(x'ff' AS TEXT)", "at = 'x'"],
)
def test_a_damaged_record_hides_no_other(used, change):
    decide(used, "Round once")
    used.builder("goal", "--for", "Clerks", "--outcome", "Round once")
    ids = [id for (id,) in used.sql("SELECT rowid FROM records WHERE instr(data, 'Round once')")]
    used.sql(f"UPDATE records SET {change} WHERE instr(data, 'Round once')")
    shown = used.builder("report").stdout
    assert "Store cents" in shown and "Exact totals" in shown and "Round once" not in shown
    assert "Exact totals" in used.start_text() and used.failures() == []
    assert f"records: rowid {ids[0]}, {ids[1]}." in used.builder("doctor", code=1).stdout


def test_damaged_holds_sends_and_rules_are_named_and_widen_nothing(used):
    used.builder("rules", "add", "allow", "push", "*")
    used.sql("UPDATE holds SET about = '{'")
    used.sql("UPDATE sends SET at = 'x'")
    used.sql("UPDATE rules SET destination = x'ff' WHERE effect = 'deny'")
    for command in ("sends", "status", "report", "rules list"):
        used.builder(*command.split())
    assert "builder holds" in push(used) and used.failures() == []
    problems = json.loads(used.builder("doctor", "--json", code=1).stdout)["problems"]
    for table in TABLES[1:]:
        assert any(f"{table}: rowid 1." in problem["cause"] for problem in problems)
    used.builder("rules", "remove", "1")
    assert "builder holds" not in push(used)
