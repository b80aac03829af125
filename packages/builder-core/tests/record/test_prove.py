"""`builder prove`: receipts, fingerprints and the run itself."""

import json
import os
import random
import signal
import subprocess
import time

import pytest

from builder_core.record.tree import Tree
from builder_core.system import process_table, repository
from support.machine import commit


def checks(machine, **named):
    machine.write("builder.json", json.dumps({"checks": named}))


def is_proved(machine, **options):
    return machine.run(machine.launcher, "prove", "--check", **options).returncode == 0


def receipt(machine):
    return json.loads(machine.run(machine.launcher, "prove", "--check", "--json").stdout)["checks"][
        0
    ]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_output_and_exit_status_pass_through_and_git_is_not_written(machine):
    machine.write("a.py", "A = 1\n")
    before = files_in(machine.repo / ".git")
    done = machine.builder(
        "prove", "--", "sh", "-c", "cat; echo err >&2; exit 3", stdin="in\n", code=3
    )
    assert done.stdout == "in\n" and done.stderr.startswith("err\nbuilder: not proved")
    stored = receipt(machine)
    assert (stored["state"], stored["exit"]) == ("failed", 3) and "err\n" in stored["tail"]
    assert files_in(machine.repo / ".git") == before


@pytest.mark.parametrize("name", ["a.py", "é [1]\nline.py", "-dash", '"quote"', "deep/er/a b.py"])
def test_a_receipt_survives_a_commit_and_no_other_change(machine, name):
    path = machine.write(name, "A = 1\n")
    machine.write(".gitignore", "ignored\n")
    machine.builder("prove", "--", "true")
    commit(machine)
    machine.write("ignored", "x")
    assert is_proved(machine)
    changes = [
        (lambda: path.write_text("A = 2\n"), lambda: path.write_text("A = 1\n")),
        (lambda: machine.write("new", ""), (machine.repo / "new").unlink),
        (lambda: path.chmod(0o755), lambda: path.chmod(0o644)),
        (path.unlink, lambda: path.write_text("A = 1\n")),
    ]
    for change, undo in changes:
        change()
        assert not is_proved(machine)
        undo()
        assert is_proved(machine)


def test_the_fingerprint_depends_on_content_alone(machine, monkeypatch):
    """Seeded: random edits and git operations, against a plain model of the files."""
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    rng, seen = random.Random(5), {}
    names = ["a", "a.b", "a-b/c", "b/a", "é", "z z"]
    for _ in range(120):
        path, step = machine.repo / rng.choice(names), rng.randrange(9)
        if step < 4:
            path.unlink(missing_ok=True)
            path.parent.mkdir(exist_ok=True)
        if step < 2:
            path.write_text(rng.choice("xy"))
        elif step == 2:
            path.symlink_to(rng.choice("xy"))
        elif step > 3:
            words = ["add -A", "commit -qm x", "reset -q", "rm -rq --cached -f a", "add -N ."]
            machine.run("git", *words[step - 4].split())
        paths = [machine.repo / name for name in names]
        model = tuple(
            ("link", os.readlink(p)) if p.is_symlink() else p.exists() and p.read_text()
            for p in paths
        )
        fingerprint = Tree(repository.find(str(machine.repo)), 30).fingerprint()
        assert seen.setdefault(model, fingerprint) == fingerprint
    assert len(set(seen.values())) == len(seen) > 20


def no_commits(machine):
    machine.git("checkout", "-q", "--orphan", "new")


def detached(machine):
    machine.git("checkout", "-q", "--detach")


def in_a_merge(machine):
    for branch in ("left", "right"):
        machine.git("switch", "-qc", branch, "main")
        machine.write("a.py", branch)
        commit(machine)
    assert machine.run("git", "merge", "left").returncode == 1


def with_crlf_rules(machine):
    machine.git("config", "core.autocrlf", "true")


def marked_unchanged(machine):
    machine.write("a.py", "old")
    commit(machine)
    machine.git("update-index", "--assume-unchanged", "a.py")


@pytest.mark.parametrize(
    "state", [no_commits, detached, in_a_merge, with_crlf_rules, marked_unchanged]
)
def test_proof_works_in_each_state_of_a_repository(machine, state):
    state(machine)
    machine.write("a.py", "A = 1\r\n")
    machine.builder("prove", "--", "true")
    commit(machine)
    assert is_proved(machine)
    machine.write("a.py", "A = 2\r\n")
    assert not is_proved(machine)


def test_a_submodules_content_counts(machine):
    other = machine.new_repo("library")
    machine.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", other, "lib")
    machine.write("lib/a.py", "A = 1")
    machine.builder("prove", "--", "true")
    for folder in (machine.repo / "lib", machine.repo):
        commit(machine, folder)
        assert is_proved(machine)
    machine.write("lib/a.py", "A = 2")
    assert not is_proved(machine)


def test_outside_a_repository_the_check_runs_and_is_not_proof(machine):
    done = machine.builder("prove", "--", "echo", "ran", cwd=machine.home)
    assert done.stdout == "ran\n" and "not in a git repository" in done.stderr
    assert (
        "not in a git repository"
        in machine.builder("prove", "--check", cwd=machine.home, code=1).stdout
    )


def test_a_tree_that_changed_during_the_run_is_not_proved(machine):
    assert "during the run: made.log" in machine.builder("prove", "--", "touch", "made.log").stderr
    assert not is_proved(machine)


def test_each_named_check_must_be_fresh(machine):
    checks(machine, test="test -e builder.json", lint="test ! -e ../broken")
    machine.builder("prove", "--", "true")
    (machine.repo / "sub").mkdir()
    machine.builder("prove", "test", cwd=machine.repo / "sub")
    assert "missing: lint" in machine.builder("prove", "--check", code=1).stdout
    machine.builder("prove", "test", "--check")
    machine.builder("prove", "--", "test", "!", "-e", "../broken")
    assert is_proved(machine)
    (machine.root / "broken").touch()
    said = machine.builder("prove", code=1).stderr
    assert "proved: test" in said and "not proved: lint" in said
    assert "failed: lint" in machine.builder("prove", "--check", code=1).stdout


@pytest.mark.parametrize(
    ("saved", "words", "code", "said"),
    [
        ("{}", [], 2, "names no checks"),
        ('{"checks": {"test": "true"}}', ["tset"], 2, "It has: test."),
        ('{"checks": ["true"]}', [], 1, '"checks" in'),
        ('{"checks": {"test": "no-such-program"}}', [], 127, "not found"),
        ("{}", ["--", "no-such-program"], 127, "cannot start"),
        ('\ufeff{\r\n\t"Checks": {"test": "true"},\r\n}\r\n', [], 0, "proved: test"),
    ],
)
def test_a_missing_or_wrong_check_says_why(machine, saved, words, code, said):
    machine.write("builder.json", saved)
    assert said in machine.builder("prove", *words, code=code).stderr


def test_a_check_that_hangs_is_ended_with_its_children(machine):
    script = "sleep 60 & echo $!; wait"
    done = machine.builder("prove", "--timeout", "0.3", "--", "sh", "-c", script, code=124)
    assert "did not end in 0.3 s" in done.stderr and int(done.stdout) not in process_table.table()


def test_a_signal_reaches_the_check_and_ends_builder_the_same_way(machine):
    script = "trap 'echo got it; exit 0' TERM; echo ready; while :; do sleep 0.05; done"
    command = [machine.launcher, "prove", "--", "sh", "-c", script]
    process = subprocess.Popen(command, env=machine.env, cwd=machine.repo, stdout=subprocess.PIPE)
    assert process.stdout.readline() == b"ready\n"  # so the output is streamed
    time.sleep(0.1)
    process.terminate()
    assert process.communicate()[0] == b"got it\n" and process.returncode == -signal.SIGTERM
    assert not is_proved(machine)


def test_a_gigabyte_of_output_fits_in_little_memory(machine):
    check = "head -c 1000000000 /dev/zero; echo end"
    script = f"ulimit -v 300000; '{machine.launcher}' prove -- '{check}' | wc -c"
    assert machine.run("sh", "-c", script).stdout.strip() == "1000000004"
    assert receipt(machine)["tail"] == "end\n"


def test_secrets_and_escapes_are_not_stored(machine):
    script = "printf '\\033[31mred\\033[0m %s\\npassword: hunter2\\n' $MY_TOKEN"
    machine.builder(
        "prove", "--", "env", "API_KEY=k3yk3y", "sh", "-c", script, env={"MY_TOKEN": "t0ps3cr3t"}
    )
    assert receipt(machine)["tail"] == "red ***\npassword: ***\n"
    assert not any(s in machine.ledger.read_bytes() for s in (b"hunter2", b"t0ps3cr3t", b"k3yk3y"))


@pytest.mark.parametrize(("word", "entry"), [("./tools/check", "/none"), ("check", "tools")])
def test_a_script_of_the_repository_runs_by_its_path_or_from_a_relative_entry(machine, word, entry):
    machine.write("tools/check", "#!/bin/sh\necho checked\n")
    (machine.repo / "tools/check").chmod(0o755)
    path = {"PATH": f"{entry}:{machine.env['PATH']}"}
    assert machine.builder("prove", "--", word, env=path).stdout == "checked\n"


def test_no_escape_from_the_repository_is_printed_but_a_checks_colour(machine):
    machine.write("notes", "\x1b[31mred\x1b]0;title\x07\x1b[2J\x9b2J\n")
    machine.write("builder.json", json.dumps({"checks": {"a": "cat notes; no\x1b]0;such\x07"}}))
    for words in ([], ["--check"], ["other"], ["--", "no\x1b[2Jsuch"]):
        ran = machine.run(machine.launcher, "prove", *words)
        assert ran.returncode and (words or "\x1b[31mred" in ran.stdout)
        assert not set("\x1b\x07\x9b") & set(ran.stdout.replace("\x1b[31m", "") + ran.stderr)
