"""A released name whose code was merged gives the released kind of result."""

import os
import subprocess
import sys

import pytest
from builder_core.basics import programs
from builder_core.habits.gates import asking, managed, message, pushed
from builder_core.habits.guards import widening
from builder_core.habits.tickets import own_sends, push, remote_claim

import builder_core
from builder_core.errors import BuilderError
from builder_core.hooks import repeats
from builder_core.shell.command import Command


@pytest.fixture
def folder(machine, monkeypatch):
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    machine.git("remote", "add", "origin", "git@git.example.com:acme/shop.git")
    return machine.git("rev-parse", "--show-toplevel").strip()


def test_programs():
    ran = programs.run(["sh", "-c", "cat; echo no >&2; exit 3"], stdin="in", timeout=30)
    assert (ran.returncode, ran.stdout, ran.stderr) == (3, "in", "no\n")
    assert programs.output(["echo", "a"], env=None, timeout=30) == "a\n"
    with programs.started(["cat"]) as child:
        assert child.communicate("b") == ("b", "")


def test_the_gates_take_a_git_object(machine, folder):
    machine.write("a.txt", "a")
    machine.git("add", "a.txt")
    git = asking.Git(folder)
    assert git.commit("HEAD") == git.output("rev-parse", "HEAD").strip()
    assert (git.commit("absent"), git.found("config", "no.key")) == (None, "")
    assert [ran.out for ran in git.run(["ls-files", "a.txt"], ["ls-files", "a*"])] == [
        "a.txt\n",
        "",
    ]
    with pytest.raises(BuilderError, match="`git config` failed"):
        git.output("config", "no.key")
    assert message.as_committed(git, "fix: a\n#\n# note") == "fix: a\n\n"
    assert managed.problems(git) == pushed.problems(git, "origin", "") == []


def test_the_sends_of_a_ticket_come_from_its_words(machine, folder):
    words = ["42", "--base", "main", "--remote", "origin"]
    (send,) = remote_claim.sends_of_start(words, folder)
    (same,) = own_sends.of(Command(["builder", "ticket", "start", *words], cwd=folder), "")
    assert send.kind == same.kind == "push"
    assert remote_claim.sends_of_start([*words, "--help"], folder) == []
    started = machine.json("ticket", "start", "42", "--base", "main")
    (command,) = push.of_handback([], started["worktree"])
    assert command.words == ["git", "push", "--set-upstream", "origin", "ticket/42"]
    assert push.of_handback(["--no-push"], started["worktree"]) == []


def test_the_watch_knows_the_commands_of_the_person(folder):
    watch = widening.Watch()
    assert "the person's own" in watch.of(Command(["builder", "rules", "add"], cwd=folder))
    assert watch.of(Command(["builder", "rules", "list"], cwd=folder)) is None


def test_a_repeat(folder):
    assert [repeats.is_repeat(key) for key in ("a/b", "a/b", "c")] == [False, True, False]


def test_an_old_path_imports_nothing_slow():
    code = "import sys, builder_core.basics.events; print(*sys.modules)"
    source = os.path.dirname(os.path.dirname(builder_core.__file__))
    ran = subprocess.run([sys.executable, "-S", "-c", code], cwd=source, capture_output=True)
    loaded = set(ran.stdout.decode().split())
    assert "builder_core.harness.events" in loaded and not {"re", "typing", "pathlib"} & loaded
