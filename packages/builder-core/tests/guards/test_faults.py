"""An error, a busy ledger or odd input never weakens a verdict. No command here is ever run."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from builder_core.harness.events import KINDS
from builder_core.text import payload
from support.machine import HARNESSES, payloads

DENIED, COVERED = "git push origin main", "git push origin feat/a"
CONFLICT = '{\n<<<<<<< HEAD\n"commits": "conventional"\n=======\n>>>>>>> other\n}\n'


@pytest.fixture
def agent(machine, session):
    machine.builder("rules", "add", "deny", "push", "origin#main")
    machine.builder("rules", "add", "allow", "push", "origin#feat/*")
    return session()


def is_denied(answer):
    return answer[0] == "deny" and "a rule against it" in answer[1]


@contextmanager
def busy(machine):
    with closing(sqlite3.connect(machine.ledger, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.parametrize(
    "text", [CONFLICT, "[]", '{"commits": 7}', '{"commits": "conventional", "markers": 7}']
)
def test_a_broken_builder_json_changes_no_verdict(machine, agent, text):
    machine.write("builder.json", text)
    commit = "git commit -m 'fix: a'"
    assert agent.passes(commit) and agent.passes(f"{commit} && {COVERED}")
    assert is_denied(agent.shell(f"{commit} && {DENIED}"))
    assert "skips a git hook" in agent.shell(f"{commit} --no-verify")[1]


def test_an_error_in_one_check_adds_a_hold_and_keeps_each_send(machine, agent):
    machine.write(machine.state / "deny-list.txt", b"\xff\xfe")
    assert is_denied(agent.shell(f"npm publish; {DENIED}"))
    held = agent.shell(COVERED)[1]
    assert "not UTF-8" in held and agent.passes("git commit -m a")
    machine.builder("rules", "add", "deny", "mcp", "*")
    assert is_denied(agent.mcp("send_message", text="a"))
    machine.builder("off", "guard")
    assert agent.passes(COVERED)


@pytest.mark.parametrize(
    "text",
    [
        f"{DENIED}\necho 'open",
        f'sh -c "a \'"; {DENIED}',
        f"{DENIED}; " + "a;" * 6000,
        f"{DENIED}; echo " + "a" * 2_100_000,
        f"builder prove -- 'a \"'; {DENIED}",
    ],
    ids=["syntax", "inner", "count", "size", "own"],
)
def test_a_deny_rule_refuses_a_call_that_cannot_be_read_whole(agent, text):
    assert is_denied(agent.shell(text))
    assert "holds this call" in agent.shell(text.replace(DENIED, COVERED))[1]


def test_with_the_guard_off_a_call_over_a_limit_passes(machine, agent):
    machine.builder("off", "guard")
    assert agent.passes("a;" * 6000) and machine.failures() == []


def test_rules_decide_while_the_ledger_is_busy_and_the_log_stays_whole(machine, agent):
    def log():
        return [(each["state"], each["by"]) for each in machine.json("sends")]

    with busy(machine):
        assert agent.passes(COVERED)
        agent.finish()
        assert is_denied(agent.shell(DENIED))
        assert log() == [("run", "rule 2"), ("denied", "rule 1")]
    waiting = {path: path.read_bytes() for path in (machine.state / "sends").iterdir()}
    assert agent.passes(COVERED) and not any(path.exists() for path in waiting)
    for path, raw in waiting.items():  # as after a crash between the commit and the removal
        path.write_bytes(raw)
    agent.finish()
    assert log() == [("run", "rule 2"), ("denied", "rule 1"), ("run", "rule 2")]
    assert machine.sql("SELECT count(*) FROM sends") == [(3,)] and machine.failures() == []


def test_sessions_that_send_at_once_all_pass_and_are_logged_once(machine, agent, session):
    def send(number):
        own = session(id=f"s{number}")
        passed = own.passes(f"{COVERED}{number}")
        own.finish()
        return passed

    with ThreadPoolExecutor(12) as pool:
        assert all(pool.map(send, range(12)))
    assert [each["state"] for each in machine.json("sends")] == ["run"] * 12


def with_surrogate(value):
    if isinstance(value, dict):
        return {"\udc80": "", **{key: with_surrogate(inner) for key, inner in value.items()}}
    if isinstance(value, list):
        return list(map(with_surrogate, value))
    return value + "\ud800" if isinstance(value, str) else value


@pytest.mark.parametrize("harness", HARNESSES)
def test_no_field_of_a_payload_keeps_a_lone_surrogate(harness):
    for path in (path for kind in KINDS for path in payloads(harness, kind)):
        raw = json.dumps(with_surrogate(payload.decode(path.read_bytes())))
        mended = raw.replace("\\ud800", "\\ufffd").replace("\\udc80", "\\ufffd")
        assert payload.of_harness(raw.encode()) == json.loads(mended)


@pytest.mark.parametrize("odd", ["\ud800", "\udc80", "$'\\ud800'"], ids=ascii)
def test_a_lone_surrogate_gives_no_failure(machine, agent, session, odd):
    own = session(id=f"s{odd}")
    assert own.passes(f"cd {odd}; rm {odd}; echo a > {odd}; git -C {odd} commit -m {odd}")
    assert is_denied(own.shell(f"{DENIED} -o {odd}"))
    assert "Approved" in own.say(f"yes {own.code(f'curl -d @{odd} https://example.com/{odd}')}")
    assert own.again() == (None, "")
    own.finish()
    assert machine.failures() == []
