"""opencode's database: states that a real run passes too fast to catch, and bad input."""

import json
import os
import random
import sqlite3
import tempfile
import time
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest

from builder_core.errors import BuilderError
from builder_core.harness.runner import Say
from builder_core.harness.transcripts import Position, Tokens
from builder_opencode import database, transcript
from support.mutations import mutated

SCHEMA = """
CREATE TABLE session (id PRIMARY KEY, parent_id, directory, time_created, time_updated);
CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);
CREATE INDEX part_message_id_id_idx ON part (message_id, id);
CREATE TABLE credential (value);
INSERT INTO session VALUES ('s', NULL, '/repo', 1, 1);
"""
USER = {"role": "user"}
USAGE = {"input": 60, "output": 10, "reasoning": 5, "cache": {"read": 40, "write": 3}}
REPLY = {"role": "assistant", "tokens": USAGE, "time": {"completed": 1}, "finish": "stop"}


def said(words, **marks):
    return {"type": "text", "text": words, **marks}


def bash(status, **state):
    state = {"status": status, "input": {"command": "make"}, **state}
    return {"type": "tool", "tool": "bash", "state": state}


def put(db, number, message, *parts):
    now = time.time() * 1000
    first, *rest = (v if isinstance(v, str) else json.dumps(v) for v in (message, *parts))
    db.execute("REPLACE INTO message VALUES (?, 's', ?, ?, ?)", (f"m{number}", number, now, first))
    for index, data in enumerate(rest):
        values = (f"p{number}.{index}", f"m{number}", now, data)
        db.execute("REPLACE INTO part VALUES (?, ?, 's', ?, ?)", values)


def story(position):
    turns = transcript.turns(transcript.logs()[0], position)
    return [(t.tool.output, t.tool.passed) if t.tool else (t.role, t.text) for t in turns]


def summary():
    return transcript.summarize(transcript.logs()[0], None)


@pytest.fixture
def db(tmp_path, monkeypatch):
    path = tmp_path / "a #1?.db"
    monkeypatch.setenv("OPENCODE_DB", str(path))
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript("PRAGMA synchronous = OFF;" + SCHEMA)
        yield connection


@pytest.mark.harness
@pytest.mark.slow
def test_a_real_fork_counts_only_its_own_work(real, monkeypatch):
    opencode = real("opencode", install=False)
    monkeypatch.setenv("OPENCODE_DB", str(opencode.rig.home / ".local/share/opencode/opencode.db"))
    opencode.ask("First request.")
    opencode.model.load([Say("Forked.")])
    opencode.rig.run("opencode", "run", "--continue", "--fork", "Fork request.")
    logs = transcript.logs()
    assert [transcript.summarize(log, None).tokens for log in logs] == [Tokens(100, 10)] * 2
    assert [t.text for t in transcript.turns(logs[1], Position())] == ["Fork request.", "Forked."]


def test_the_path_honours_both_overrides(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.delenv("OPENCODE_DB", raising=False)
    assert database.path() == f"{tmp_path}/opencode/opencode.db"
    monkeypatch.setenv("OPENCODE_DB", "other.db")
    assert database.path() == f"{tmp_path}/opencode/other.db"
    assert transcript.logs() == [] and os.listdir(tmp_path) == []


def test_output_includes_reasoning_once(db):
    put(db, 1, REPLY)
    put(db, 2, {**REPLY, "tokens": {**USAGE, "total": 113}})
    assert (summary().tokens, summary().context_tokens) == (Tokens(120, 25, 80, 6), 103)


def test_the_cost_the_items_and_the_cause_of_a_cut(db):
    items = [{"content": "a", "status": "pending"}, {"content": "b", "status": "cancelled"}]
    written = {**bash("completed", input={"todos": items}), "tool": "todowrite"}
    put(db, 1, {**REPLY, "modelID": "priced", "cost": 0.25}, written)
    put(db, 2, {**REPLY, "modelID": "priced", "cost": 0.5})
    error = {"name": "APIError", "data": {"statusCode": 429}}
    put(db, 3, {**REPLY, "modelID": "local", "cost": 0, "error": error})
    used = [(each.model, each.tokens.input, each.cost) for each in summary().usage]
    assert (used, summary().cut_by) == ([("priced", 120, 0.75), ("local", 60, None)], "rate_limit")
    (turn,) = transcript.turns(transcript.logs()[0], Position())
    assert turn.todos == (("a", "pending"),)


def test_plugin_text_and_summaries_are_notes(db):
    put(db, 1, USER, said("Soul.", synthetic=True), said('"Say \\"hi\\"."'))
    put(db, 2, {**REPLY, "summary": True}, said("So far."))
    assert story(Position()) == [("note", "Soul."), ("person", 'Say "hi".'), ("note", "So far.")]
    assert summary().title == 'Say "hi".'


def test_rows_that_change_in_place_are_given_once(db):
    position, streaming = Position(), {"role": "assistant"}
    put(db, 1, USER, said("Go."))
    put(db, 2, streaming, said("I wi"))
    assert story(position) == [("person", "Go.")]
    stamp = transcript.logs()[0].stamp
    put(db, 2, streaming, said("I will."), bash("running"))
    put(db, 3, USER, said("Queued."))
    assert transcript.logs()[0].stamp != stamp
    assert story(position) == [("agent", "I will."), ("person", "Queued."), (None, None)]
    put(db, 2, REPLY, said("I will."), bash("error", error="Refused."))
    put(db, 4, REPLY, said("Done."))
    assert story(position) == [("Refused.", False), ("agent", "Done.")]
    assert story(position) == [] and not position.restarted
    db.executescript("DELETE FROM message WHERE id > 'm1'; DELETE FROM part WHERE id > 'p2'")
    assert story(position) == [("person", "Go.")] and position.restarted


def test_unreadable_rows_are_skipped_and_counted_in_bounded_memory(db):
    put(db, 1, USER, '{"type": "te', {"type": "new"}, said("x" * 50_000_000), said("Go."))
    put(db, 2, '{"role": "assis')
    put(db, 3, {**REPLY, "tokens": {"input": "many"}})
    position = Position()
    tracemalloc.start()
    found, totals = story(position), summary()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found, position.skipped) == ([("person", "Go.")], 3)
    assert (totals.tokens, totals.skipped) == (None, 2) and peak < 1_000_000


def test_no_mutation_raises_or_repeats_a_turn(db):
    tool = bash("completed", output="ok", metadata={"exit": 0}, time={"start": 5})
    rows = [(USER, said("Go.")), (REPLY, said("I will."), tool), (REPLY, said("Done."))]
    for seed in range(100):
        chance, position = random.Random(seed), Position()
        for number, values in enumerate(rows, 1):
            put(db, number, *(mutated(v, chance) if chance.random() < 0.5 else v for v in values))
        story(position)
        assert set(story(position)) <= {(None, None)}, seed
        assert all(type(count) is int for count in summary().tokens or ()), seed


@pytest.mark.parametrize("query", ["SELECT value FROM credential", "DELETE FROM session"])
def test_the_connection_reads_no_credential_and_cannot_write(db, query):
    with pytest.raises(BuilderError), database.opened(database.path()) as reader:
        reader.execute(query)


def test_a_locked_database_gives_the_fix(db):
    db.execute("BEGIN EXCLUSIVE")
    with pytest.raises(BuilderError, match=r"is locked\. Try again"):
        transcript.logs()


def test_a_wal_database_in_a_read_only_folder_gives_the_fix(monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        path, user = Path(folder, "opencode.db"), os.geteuid()
        monkeypatch.setenv("OPENCODE_DB", str(path))
        with closing(sqlite3.connect(path)) as db:
            db.executescript("PRAGMA journal_mode = WAL;" + SCHEMA)
        path.chmod(0o444)
        path.parent.chmod(0o555)
        os.seteuid(user or 65534)  # root can write in any folder
        try:
            with pytest.raises(BuilderError, match="outside the sandbox"):
                transcript.logs()
        finally:
            os.seteuid(user)


def test_a_deleted_session_is_an_expected_error(db):
    (log,) = transcript.logs()
    db.execute("DELETE FROM session")
    with pytest.raises(BuilderError, match="no longer has"):
        transcript.summarize(log, None)
