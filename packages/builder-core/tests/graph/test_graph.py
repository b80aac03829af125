"""`builder graph`, with real git."""

import json
import shutil


def commit(machine, name):
    machine.write(name, name)
    machine.git("add", name)
    machine.git("commit", "-qm", f"feat: {name}")


def signal(machine, **options):
    return machine.json("signals", **options)["signals"]["code-graph"]["state"]


def test_a_graph_is_fresh_until_files_change(machine):
    assert machine.json("graph") == [] and signal(machine) == "no"
    assert machine.json("graph", "add")["commit"] == machine.git("rev-parse", "HEAD")
    machine.git("worktree", "add", "-q", "../side")
    assert signal(machine, cwd=machine.root / "side") == "yes"
    machine.git("commit", "-q", "--allow-empty", "-m", "chore: nothing")
    assert machine.json("graph")[0]["state"] == "fresh"
    commit(machine, "a.py")
    (row,) = machine.json("graph")
    assert (row["state"], row["changed_files"]) == ("stale", 1)
    assert row["refresh"] in machine.builder("graph").stdout
    assert json.loads(machine.builder("graph", "--json", "add").stdout)["state"] == "fresh"
    machine.git("reset", "-q", "--hard", "HEAD~")
    machine.git("reflog", "expire", "--expire=now", "--all")
    machine.git("prune")
    (row,) = machine.json("graph")
    assert (row["state"], row["changed_files"]) == ("stale", None)


def test_the_commands_survive_a_shell_and_builder_runs_none(machine):
    odd = machine.new_repo('it\'s $(touch x) "é"')
    machine.program("codebase-memory-mcp", 'touch "$HOME/ran"; printf "%s\\n" "$@"')
    row = machine.json("graph", "add", odd)
    assert not (machine.home / "ran").exists()
    words = machine.run("sh", "-c", row["refresh"]).stdout.splitlines()
    assert words[:2] == ["cli", "index_repository"]
    assert json.loads(words[2]) == {"repo_path": str(odd)}
    machine.builder("graph", "add", odd, "--refresh", "pwd")
    kept = machine.json("graph", "add", odd)["refresh"]
    assert machine.run("sh", "-c", kept).stdout == f"{odd}\n"
    shutil.rmtree(odd)
    (row,) = machine.json("graph")
    assert (row["state"], row["refresh"]) == ("gone", None)
    machine.builder("graph", "remove", odd)
    assert machine.json("graph") == []


def test_the_older_list_counts_and_stays(machine):
    text = f"# graphs\r\n{machine.repo}\r\n"
    old = machine.write(machine.home / ".claude/code-graph/repos.txt", text)
    (row,) = machine.json("graph")
    assert (row["state"], row["commit"]) == ("unknown", None)
    machine.builder("graph", "remove")
    assert signal(machine) == "no" and old.read_bytes() == text.encode()


def test_a_registration_in_a_sandbox_reaches_the_ledger(machine):
    with machine.sandbox():
        assert "outbox" in machine.builder("graph", "add").stderr
    machine.hook("session-start")
    assert machine.json("graph", cwd=machine.home)[0]["state"] == "fresh"


def test_a_wrong_place_names_the_fix(machine):
    assert "not a folder of" in machine.builder("graph", "add", "typo", code=2).stderr
    assert "No graph is registered" in machine.builder("graph", "remove", code=1).stderr
    machine.git("init", "-q", "../empty")
    assert "has no commit" in machine.builder("graph", "add", "../empty", code=1).stderr
