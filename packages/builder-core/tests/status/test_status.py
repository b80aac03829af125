"""`builder status`, and times in text."""

import json
import os
import pty
import signal
import subprocess

import pytest

from support.machine import HARNESSES

PUSH = "git push origin main"


def write_log(machine, id, words):
    row = {"sessionId": id, "cwd": str(machine.repo), "timestamp": "2026-01-01T22:30:00Z"}
    row.update(type="user", uuid=id, message={"content": words})
    machine.write(machine.home / f".claude/projects/p/{id}.jsonl", json.dumps(row) + "\n")


def test_with_nothing_to_show_it_says_so_and_writes_no_ledger(machine):
    said = machine.builder("status", cwd=machine.home).stdout
    assert said.startswith("Nothing waits for you.\n\nWork in ~\n  Goal   none recorded\n")
    assert said.endswith("no check has run\n\nNo agent session is live.\n")
    assert not machine.ledger.exists()


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_hold_comes_first_with_its_command_and_code_until_the_yes(machine, session, harness):
    agent = session(harness)
    agent.say("Push it.")
    agent.shell(PUSH)
    (wait,) = machine.json("status", cwd=machine.home)["waits"]
    said = machine.builder("status").stdout
    assert said.startswith(f"Waits for you\n  {wait['code']}   $ {PUSH}\n")
    assert (f"builder approve {wait['code']}" in said) != wait["at_prompt"]
    assert f"held as {wait['code']}: {PUSH}\n" in machine.builder("fleet").stdout
    agent.finish() if wait["at_prompt"] else agent.say(f"yes {wait['code']}")
    assert machine.json("status")["waits"] == []


def test_a_hold_outlasts_its_session_and_a_question_waits_too(machine, session):
    gone = session(id="gone")
    code = gone.code(PUSH)
    gone.hook("session-end", {})
    session("claude").hook("pre-tool", {"tool_name": "AskUserQuestion"})
    found = machine.json("status")
    assert [(w["for"], w["code"]) for w in found["waits"]] == [("yes", code), ("answer", None)]
    assert [each["id"] for each in found["sessions"]] == ["s1"]


def test_each_run_of_a_job_is_one_question_and_a_yes_leaves_only_the_go_on(machine, session):
    first, second = session(id="first"), session(id="second")
    first.shell(PUSH)
    first.hook("session-end", {})
    code = second.code(PUSH)
    assert [wait["code"] for wait in machine.json("status")["waits"]] == [code]
    machine.builder("approve", code)
    assert [(w["for"], w["session"]) for w in machine.json("status")["waits"]] == [
        ("message", "second")
    ]


def test_a_hold_of_the_released_builder_shows_its_send(machine, session):
    code = session().code(PUSH)
    machine.sql("UPDATE holds SET about = ?", '{"summary": ["push to main"], "rules": null}')
    assert f"  {code}   push to main\n" in machine.builder("status").stdout
    assert f"held as {code}: push to main\n" in machine.builder("fleet").stdout


def test_it_shows_the_goal_and_a_proof_that_goes_stale(machine):
    machine.builder("goal", "--for", "Shop owners", "--outcome", "Exact \x1b[2Jtotals")
    machine.builder("prove", "--", "git", "--version")
    said = machine.builder("status").stdout
    assert "  Goal   Exact [2Jtotals (for Shop owners)\n  Proof  proved\n" in said
    machine.write("new.py", "A = 1\n")
    assert (
        "not proved\n         git --version: the tree changed" in machine.builder("status").stdout
    )
    machine.builder("goal", "--done")
    assert machine.json("status")["goal"] is None


def test_a_title_is_masked_fits_the_screen_and_can_come_late(machine, session):
    agent, secret = session("claude"), "ghp_" + "a1B2" * 9
    agent.say("Go.")
    assert "  session s1  working" in machine.builder("status").stdout
    write_log(machine, "s1", f"Add \x1b[31mrefunds {secret}\n" + "and more " * 30)
    agent.shell("ls")
    said = machine.builder("status").stdout
    assert said.splitlines()[-1].startswith("  Add refunds") and len(said.splitlines()[-1]) <= 80
    assert '\n    "Add refunds' in machine.builder("fleet").stdout
    kept = [path.read_text("utf-8") for path in (machine.home / ".cache/builder/titles").iterdir()]
    assert kept and secret not in "".join([said, *kept])


def test_a_damaged_ledger_is_unknown_and_the_sessions_stay(machine):
    machine.write(machine.ledger, "not a database" * 100)
    machine.hook("prompt")
    found = machine.json("status")
    assert found["waits"] is None and "damaged" in found["missing"]["waits"]
    said = machine.builder("status").stdout
    assert "Nothing waits" not in said and "session s1" in said


def test_a_bad_builder_json_costs_only_the_proof(machine):
    machine.builder("goal", "--for", "Shop owners", "--outcome", "Exact totals")
    machine.write("builder.json", "{")
    found = machine.json("status")
    assert found["goal"]["for"] == "Shop owners" and list(found["missing"]) == ["proof"]


def test_it_says_what_is_off(machine):
    machine.builder("off", "soul", "--everywhere")
    assert "is off everywhere. `builder on soul --everywhere`" in machine.builder("status").stdout
    machine.builder("off")
    assert "builder is off in" in machine.builder("status").stdout


def test_a_watch_in_a_pipe_prints_each_change(machine, session):
    words = [machine.launcher, "status", "--watch", "--json", "--interval", "1"]
    with subprocess.Popen(
        words, cwd=machine.repo, env=machine.env, stdout=subprocess.PIPE
    ) as watch:
        try:
            assert json.loads(watch.stdout.readline())["waits"] == []
            code = session().code(PUSH)
            assert json.loads(watch.stdout.readline())["waits"][0]["code"] == code
        finally:
            watch.terminate()


def test_a_watch_puts_the_terminal_back(machine):
    ours, its = pty.openpty()
    words = [machine.launcher, "status", "--watch"]
    with subprocess.Popen(words, cwd=machine.repo, env=machine.env, stdout=its) as watch:
        os.close(its)
        shown = b""
        while b"\x1b[J" not in shown:
            shown += os.read(ours, 4096)
        watch.send_signal(signal.SIGTERM)
        assert os.read(ours, 4096).endswith(b"\x1b[?1049l")
    os.close(ours)
    assert b"Nothing waits for you." in shown


def test_text_has_the_local_time_and_json_has_utc(machine, session):
    east = {"env": {"TZ": "EAST-9"}}
    write_log(machine, "old", "Add refunds.")
    session().shell(PUSH)
    machine.builder("decide", "Whole cents", "--why", "Floats round")
    for table in ("sends", "records"):
        machine.sql(f"UPDATE {table} SET at = 1767306600")
    for words in (["sends"], ["sessions", "list"], ["sessions", "show", "old"], ["handoff", "old"]):
        said = machine.builder(*words, **east).stdout
        assert "2026-01-02 07:30" in said and "T22:30" not in said, words
        assert "2026-01-01T22:30:00Z" in machine.builder(*words, "--json", **east).stdout
    assert "2026-01-02" in machine.builder("decisions", "--all", **east).stdout
