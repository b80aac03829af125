"""A first search, and the command that resumes a hit."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing


def write(machine, name, *texts, **fields):
    path = machine.home / ".claude" / "projects" / "p" / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    own = {"type": "user", "cwd": str(machine.repo), "timestamp": "2030-01-15T12:00:00Z", **fields}
    rows = [{**own, "message": {"role": "user", "content": text}} for text in texts]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_a_first_search_stores_little_and_answers_as_the_whole_index_does(machine):
    cache = machine.home / ".cache" / "builder"

    def stored():
        with closing(sqlite3.connect(cache / "search.db")) as db:
            return db.execute("SELECT count(*) FROM turns").fetchone()[0]

    write(machine, "s1", "a Caf\u00e9 here", "tea", "ca\x1b[1mfe again", "cafeteria")
    write(machine, "s2", "tea only")
    first = machine.json("sessions", "search", "cafe")
    assert [(hit["id"], hit["matching_turns"]) for hit in first] == [("s1", 2)]
    assert machine.json("sessions", "search", "cafe") == first and stored() == 3
    tea = machine.json("sessions", "search", "tea")
    assert len(tea) == 2 and stored() == 5
    assert machine.json("sessions", "search", "cafe") == first
    shutil.rmtree(cache)
    assert machine.json("sessions", "search", "tea") == tea


def test_a_log_that_is_full_of_the_word_is_counted_whole(machine):
    write(machine, "s1", *["tea " * 5000] * 40)
    assert machine.json("sessions", "search", "tea")[0]["matching_turns"] == 40


def test_the_resume_command_keeps_the_folder_and_the_id_as_text(machine):
    folder = machine.root / "it's $(here)"
    folder.mkdir()
    write(machine, "s 1;x", "tea", cwd=str(folder))
    write(machine, "--help", "tea")
    (machine.root / "a\x1b[2J").mkdir()
    write(machine, "loud", "tea", cwd=str(machine.root / "a\x1b[2J"))
    write(machine, "moved", "tea", cwd=str(machine.root / "removed"))
    write(machine, "agent-a", "tea", sessionId="gone")
    commands = {s["id"]: s["resume"] for s in machine.json("sessions", "list")}
    command = commands.pop("s 1;x")
    assert commands.pop("moved") == "claude --resume moved"
    assert list(commands.values()) == [None] * 3
    script = 'claude() { printf "%s\\n" "$PWD" "$@"; }; ' + command
    ran = subprocess.run(["sh", "-c", script], env=machine.env, capture_output=True, text=True)
    assert ran.stdout.splitlines() == [str(folder), "--resume", "s 1;x"]
    for words in (["list"], ["search", "tea"]):
        assert command in machine.builder("sessions", *words, "--resume").stdout
        assert command not in machine.builder("sessions", *words).stdout
