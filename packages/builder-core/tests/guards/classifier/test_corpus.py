"""The labelled corpus, and properties over it. Its lines are data: nothing runs them."""

import json
import random
import shlex
import sys
from pathlib import Path

import pytest

from builder_core.guards.classifier.classify import INDEX, of_command, of_mcp
from builder_core.guards.classifier.send import KINDS
from builder_core.shell.command import Command, Word
from builder_core.shell.reader import read
from support.sends import sends

HERE = Path(__file__).parent
CORPUS = [json.loads(line) for line in (HERE / "sends/corpus.jsonl").read_text().splitlines()]
SHELL = [case["input"] for case in CORPUS if case["tool"] != "mcp"]
WRAPPERS = ["bash -c {}", "env A=1 sh -c {}", "timeout 9 bash -lc {}", "nohup sudo sh -c {}"]
WRAPPERS += ["eval {}", "(true && bash -c {}) | cat", "uv run bash -c {}", "x=$(sh -c {})"]
ODD = ["", "-", "--", "=", ":", "://", "@", "[", "]:", "\0", "é", "'", "-h", "--host=", "a,b", "/"]


@pytest.fixture
def repo(machine, monkeypatch):
    monkeypatch.setenv("HOME", str(machine.home))
    machine.git("remote", "add", "origin", "git@git.example.com:acme/widgets.git")
    return machine.repo


def is_send(case, repo):
    if case["tool"] == "mcp":
        return bool(of_mcp(*case["input"].split("__", 1), case.get("args", {})))
    return bool(sends(case["input"], repo))


@pytest.mark.parametrize("label", [True, False], ids=["missed", "false-alarms"])
def test_at_most_one_in_a_hundred_is_wrong(repo, label):
    cases = [case for case in CORPUS if case["send"] == label]
    wrong = [case["input"] for case in cases if is_send(case, repo) != label]
    assert len(wrong) <= len(cases) / 100, wrong


@pytest.mark.parametrize(("label", "most"), [(True, 0.05), (False, 0.02)])
def test_calls_that_the_tables_were_not_written_from(repo, label, most):
    rows = map(json.loads, (HERE / "sends/unseen.jsonl").read_text().splitlines())
    cases = [case for case in rows if case["send"] == label]
    wrong = [case["input"] for case in cases if is_send(case, repo) != label]
    assert len(wrong) <= len(cases) * most, wrong


def test_no_wrapper_changes_a_verdict(repo):
    chance = random.Random(1)
    for text in SHELL:
        expected = [(send.kind, send.destination) for send in sends(text, repo)]
        for wrapper in WRAPPERS:
            wrapped = wrapper.format(shlex.quote(text))
            if chance.random() < 0.5:
                wrapped = chance.choice(WRAPPERS).format(shlex.quote(wrapped))
            assert [(s.kind, s.destination) for s in sends(wrapped, repo)] == expected, wrapped


def test_mutated_commands_never_crash(repo):
    chance = random.Random(2)
    seeds = [command.words for text in SHELL for command in read(text, str(repo)) if command.words]
    pool = [word for words in seeds for word in words[1:]]
    for program in [*INDEX, "unknown", "./deploy.sh"]:
        own = [words for words in seeds if words[0] == program]
        for _ in range(60):
            words = chance.choice(own or seeds)[1 : chance.randint(1, 9)]
            for _ in range(chance.randint(0, 3)):
                word = chance.choice(chance.choice([ODD, pool, [Word("$X"), Word("$URL/a")]]))
                words.insert(chance.randint(0, len(words)), word)
            stdin = chance.choice([None, None, "", "put x"])
            cwd = chance.choice([None, str(repo)])
            command = Command([program, *words], cwd=cwd, stdin=stdin, has_input=stdin is not None)
            for send in of_command(command):
                assert send.kind in KINDS and send.destination and send.why, command.words


def test_a_call_that_is_no_send_imports_nothing_slow(machine, repo):
    quiet = [case["input"] for case in CORPUS if not case["send"] and case["tool"] != "mcp"]
    code = f"""
import sys
sys.path.insert(0, {str(HERE.parents[2] / "src")!r})
from builder_core.shell.reader import read
from builder_core.guards.classifier.classify import of_command, of_mcp
[of_command(command) for text in {quiet!r} for command in read(text, {str(repo)!r})]
of_mcp("db", "query", dict(sql="select 1"))
slow = "re json shlex typing dataclasses pathlib collections subprocess".split()
print([name for name in slow if name in sys.modules])
"""
    result = machine.run(sys.executable, "-I", "-S", "-c", code)
    assert result.stdout.strip() == "[]", result.stderr
