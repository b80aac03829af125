"""The sessions of opencode 2: on the real binary, and in states that it passes too fast."""

import json
import random
import sqlite3
import time
from contextlib import closing

import pytest

from builder_core.harness.runner import Call, Mcp, Say, Shell, Subagent
from builder_core.harness.transcripts import Position, Tokens
from builder_opencode import transcript
from support.mutations import mutated
from support.real import program

SCHEMA = """
CREATE TABLE session_v2 (id PRIMARY KEY, parent_id, directory, time_created, time_updated);
CREATE TABLE session_message (
  id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
CREATE TABLE session_part (message_id, session_id, ordinal, time_updated, data);
INSERT INTO session_v2 VALUES ('s', NULL, '/repo', 1, 1);
"""
ENDED = {"time": {"completed": 1}, "finish": "stop", "tokens": {"input": 9, "output": 1}}


def said(words):
    return {"type": "text", "text": words}


def shell(status, **state):
    state = {"status": status, "input": {"command": "make"}, **state}
    return {"type": "tool", "name": "shell", "state": state}


def put(db, seq, kind, message, *streaming):
    name, now = f"m{-seq}", time.time() * 1000
    row = (name, kind, seq, now, json.dumps(message))
    db.execute("REPLACE INTO session_message VALUES (?, 's', ?, ?, 5, ?, ?)", row)
    db.execute("DELETE FROM session_part WHERE message_id = ?", (name,))
    for ordinal, part in enumerate(streaming):
        row = (name, ordinal, now, json.dumps(part))
        db.execute("INSERT INTO session_part VALUES (?, 's', ?, ?, ?)", row)


def story(position):
    turns = transcript.turns(transcript.logs()[0], position)
    return [(t.tool.output, t.tool.passed) if t.tool else (t.role, t.text) for t in turns]


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCODE_DB", str(tmp_path / "db"))
    with closing(sqlite3.connect(tmp_path / "db", isolation_level=None)) as connection:
        connection.executescript("PRAGMA synchronous = OFF;" + SCHEMA)
        yield connection


def ask(rig, *words):
    return json.loads(rig.builder(*words, "--json"))


@pytest.mark.harness
def test_a_real_session_its_subagent_and_its_fork(real):
    opencode = real("opencode@2", install=False)
    rig = opencode.rig
    work = [
        Shell("echo ocelot; exit 3"),
        Call("write", {"path": "parser.py", "content": "x"}),
        Mcp({"channel": "team", "text": "hello"}),
        Subagent("HELPER_BRIEF", [Shell("echo walrus")]),
        Say("Fixed."),
    ]
    requests = len(opencode.ask("Fix the parser.", work))
    rig.run("opencode", "run", "--standalone", "--continue", "--fork", "Try another way.")
    fork, source = ask(rig, "sessions", "list", "--repo", ".")
    assert (source["tokens"]["input"], fork["tokens"]["input"]) == (100 * requests, 100)
    assert (source["title"], source["model"], source["skipped"]) == ("Fix the parser.", "m", 0)
    turns = ask(rig, "sessions", "show", source["id"])["turns"]
    failed, edit, _, sent, _ = (turn["tool"] for turn in turns if turn["role"] == "tool")
    assert "ocelot" in failed["output"] and failed["passed"] is False
    assert (edit["kind"], edit["paths"]) == ("edit", ["parser.py"])
    assert (sent["kind"], sent["name"]) == ("mcp", "chat_send_message")
    assert turns[-1]["is_final"]
    assert [hit["id"] for hit in ask(rig, "sessions", "search", "walrus")] == [source["id"]]
    assert "Fix the parser." in rig.builder("handoff", source["id"])
    assert "send_message" in rig.builder("replay", "--cases")


@pytest.mark.harness
@pytest.mark.slow
def test_a_real_session_goes_on_after_an_upgrade(real, monkeypatch):
    later, position = program("opencode@2"), Position()
    opencode = real("opencode", install=False)
    monkeypatch.setenv("OPENCODE_DB", str(opencode.rig.home / ".local/share/opencode/opencode.db"))
    opencode.ask("Old request.")
    before = story(position)
    opencode.rig.run(later, "run", "--standalone", "--continue", "New request.")
    assert story(position) == [*before, ("person", "New request."), ("agent", "done")]
    assert position.restarted
    assert [transcript.summarize(log, None).tokens for log in transcript.logs()] == [
        Tokens(200, 20)
    ]


def test_parts_that_move_into_their_message_are_given_once(db):
    position = Position()
    put(db, 1, "user", {"text": "Go."})
    put(db, 2, "assistant", {"content": []}, said("I wi"))
    assert story(position) == [("person", "Go.")]
    stamp = transcript.logs()[0].stamp
    put(db, 2, "assistant", {"content": []}, said("I will."), shell("running"))
    assert transcript.logs()[0].stamp != stamp
    assert story(position) == [("agent", "I will."), (None, None)]
    assert transcript.summarize(transcript.logs()[0], None).skipped == 0
    content = [said("I will."), shell("error", error={"message": "Refused."})]
    put(db, 2, "assistant", {**ENDED, "content": content})
    put(db, 3, "idle", {})
    put(db, 10, "assistant", {**ENDED, "content": [said("Done.")]})
    assert story(position) == [("Refused.", False), ("agent", "Done.")]
    assert story(position) == [] and not position.restarted
    db.execute("DELETE FROM session_message WHERE seq > 1")
    assert story(position) == [("person", "Go.")] and position.restarted


def test_only_a_user_message_is_the_persons(db):
    put(db, 1, "synthetic", {"text": "A job ended."})
    put(db, 2, "system", {"text": "The tools changed."})
    put(db, 3, "shell", {"command": "ls", "status": "exited", "exit": 0, "output": {"output": "a"}})
    put(db, 4, "compaction", {"status": "completed", "summary": "So far."})
    assert story(Position()) == [("note", "A job ended."), ("a", True), ("note", "So far.")]


def test_no_mutation_raises_or_repeats_a_turn(db):
    inner = [{"tool": "chat.send", "status": "completed", "input": {}}]
    tool = shell("completed", content=[said("ok")], metadata={"exit": 0, "toolCalls": inner})
    rows = [("user", {"text": "Go."}), ("assistant", {**ENDED, "content": [said("I will."), tool]})]
    for seed in range(200):
        chance, position = random.Random(seed), Position()
        for seq, (kind, message) in enumerate(rows):
            put(db, seq, kind, mutated(message, chance))
        story(position)
        assert set(story(position)) <= {(None, None)}, seed
        spent = transcript.summarize(transcript.logs()[0], None).tokens
        assert all(type(count) is int for count in spent or ()), seed
