"""Holds with nobody there: the notice, the list, and the yes from a terminal."""

import os
import pty
import re
import select
import subprocess
import time

import pytest

PUSH = "git push origin main"
AWAY = {"CLAUDE_CODE_SESSION_ATTENDED": "0"}
NONE = "No call waits for your yes.\n"


def hold(agent, command=PUSH):
    return re.search(r"builder approve ([a-z]\d{3})", agent.shell(command, env=AWAY)[1])[1]


def listed(machine):
    return re.findall(r"^([a-z]\d{3}): ", machine.builder("approve").stdout, re.M)


@pytest.fixture
def notices(machine):
    """`notices(2)` waits for two. The notifier cannot end before that call."""
    log, go = machine.write(machine.root / "notices", ""), machine.root / "go"
    wait = f"for n in $(seq 600); do [ -e {go} ] && break; sleep 0.1; done"
    script = (
        f'[ "$1" = --help ] && echo "  notify  TEXT" && exit; printf "%s\\n" "$2" >>{log}; {wait}'
    )
    machine.program("matchblox", script)

    def read(count):
        deadline = time.monotonic() + 30
        while len(log.read_text().splitlines()) < count and time.monotonic() < deadline:
            time.sleep(0.05)
        return log.read_text().splitlines()

    yield read
    go.touch()


def test_a_hold_with_nobody_there_notifies_once(machine, session, notices):
    session("claude", id="seen").shell("npm publish")
    session("codex").shell("npm publish")
    agent = session("claude")
    first = hold(agent)
    assert notices(1)[0].startswith(f"[repo] Hold {first} waits. Run `builder approve`. ")
    assert hold(agent) == first
    hold(session("claude", id="next-run"))
    machine.builder("approve", first)
    assert agent.passes(PUSH)
    second = hold(agent)
    assert [line.split()[2] for line in notices(2)] == [first, second]


def test_with_no_matchblox_the_os_gets_the_text_as_one_argument(machine, session):
    fifo = machine.root / "fifo"
    os.mkfifo(fifo)
    machine.program("osascript", f'for last; do :; done; printf %s "$last" >{fifo}')
    hold(session("claude"), "git push origin 'a$(id)\"b'")
    assert 'a$(id)"b' in machine.run("cat", fifo, timeout=30).stdout


def test_approve_lists_each_question_once_and_grants_nothing_from_a_pipe(machine, session):
    assert machine.builder("approve").stdout == NONE
    hold(session("claude"))
    codes = [hold(session("claude", id="s2")), session().code("npm publish # \x1b[2J")]
    shown = machine.builder("approve", stdin="y\ny\n").stdout
    assert f"$ {PUSH}" in shown and str(machine.repo) in shown and "\x1b" not in shown
    assert listed(machine) == codes
    assert "needs a code" in machine.builder("approve", "--always", code=2).stderr
    machine.builder("approve", codes[0])
    assert listed(machine) == codes[1:]


def test_a_terminals_yes_serves_one_new_session_of_that_repository(machine, session):
    machine.builder("approve", hold(session("claude")))
    other = machine.new_repo("other")
    machine.git("remote", "add", "origin", "git@git.example.com:acme/shop.git", cwd=other)
    stranger = session("claude", id="s2")
    stranger.shell("ls")
    call = {**stranger.last_call, "tool_input": {"command": PUSH}, "cwd": str(other)}
    assert stranger.hook("pre-tool", call)
    assert not session(id="s3").passes(f"{PUSH} --force")
    assert session(id="s3").passes(PUSH)
    assert not session(id="s4").passes(PUSH) and not session("claude").passes(PUSH)


@pytest.mark.parametrize("answer", ["post-tool", "prompt", "stop", "session-end"])
def test_a_hold_that_got_its_answer_at_the_prompt_does_not_wait(machine, session, answer):
    agent = session("claude")
    agent.shell(PUSH)
    session("claude", id="s2").hook(answer, {})
    assert "Answer it at the prompt" in machine.builder("approve").stdout
    agent.hook(answer, agent.last_call)
    assert machine.builder("approve").stdout == NONE
    agent.shell(PUSH)
    assert len(listed(machine)) == 1 and machine.failures() == []


def test_a_hold_outlives_its_run_and_ends_when_a_rule_lets_it_go(machine, session):
    agent = session("claude")
    code = hold(agent)
    agent.hook("stop", {})
    agent.hook("session-end", {})
    assert listed(machine) == [code]
    machine.builder("rules", "add", "allow", "push", "origin#main")
    assert agent.passes(PUSH)
    agent.finish()
    assert listed(machine) == []


def in_terminal(machine, answers, **env):
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")  # typed before any question
    command, env = [machine.launcher, "approve"], {**machine.env, **env}
    child = subprocess.Popen(command, stdin=theirs, stdout=theirs, env=env, cwd=machine.home)
    try:
        seen = b""
        for asked, answer in enumerate(answers, 1):
            while seen.count(b"Enter to skip: ") < asked:
                assert select.select([ours], [], [], 30)[0], seen
                seen += os.read(ours, 4096)
            os.write(ours, answer)
        assert child.wait(30) == 0
        return seen.decode()
    finally:
        child.kill()
        os.close(ours)
        os.close(theirs)


def test_a_terminal_gets_each_hold_in_turn(machine, session):
    agent, pushes = session(), [f"git push origin b{n}" for n in range(5)]
    codes = list(map(agent.code, pushes))
    in_terminal(machine, [], CODEX_THREAD_ID="t")
    assert listed(machine) == codes
    seen = in_terminal(machine, [b"\n", b"yep\n", b" Y \n", b"always\n", b"n\n", b"\x04"])
    assert "adds a rule: allow push to" in seen.partition("Approve?")[0]
    assert listed(machine) == [codes[0], codes[4]]
    assert list(map(agent.passes, pushes)) == [False, True, True, False, False]
    assert len(machine.json("rules", "list")) == 1
