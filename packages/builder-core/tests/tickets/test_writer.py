"""One writer for each ticket, what a session is told, and the handback."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from builder_core.tickets.markers import mark
from support.guarded import ORIGIN
from support.machine import HARNESSES

EVIDENCE = ("--evidence", "1=test_sum passes", "--evidence", "2=ran it")


@pytest.fixture
def main(machine, session):
    """The main checkout. The machine's sessions and commands now run in the ticket's worktree."""
    brief = machine.write(
        machine.root / "brief.md", "## Done when\n- Totals add up\n- It is fast\n"
    )
    started = machine.json("ticket", "start", "42", "--base", "main", "--brief", brief)
    main, machine.repo = machine.repo, Path(started["worktree"])
    return main


@pytest.mark.parametrize("harness", HARNESSES)
def test_an_edit_into_another_checkout_is_refused(machine, session, main, harness):
    agent = session(harness)
    decision, reason = agent.write(main / "new/a.py")
    assert decision == "deny" and f"Write only in {machine.repo}" in reason
    assert agent.write("a.py") == agent.write(machine.root / "scratch.txt") == (None, "")


@pytest.mark.parametrize(
    ("command", "is_refused"),
    [
        ("git -C {main} commit -m x", True),
        ("cd {main} && git add -A", True),
        ("git --git-dir={main}/.git reset --hard", True),
        ("echo x > {main}/a.py", True),
        ("sed -i s/a/b/ {main}/a.py", True),
        ("git switch -c other && git commit -m x", True),
        ("git -C {main} log; git -C {main} stash list; cp {main}/a.py .", False),
        ("git checkout -- a.py && git add -A && git commit -m x", False),
    ],
)
def test_a_git_write_into_another_checkout_is_refused(session, main, command, is_refused):
    assert ("builder refused" in session().shell(command.format(main=main))[1]) == is_refused


@pytest.mark.parametrize("move", [["switch", "-qc", "other"], ["checkout", "-q", "--detach"]])
def test_a_commit_on_the_wrong_branch_is_refused(machine, session, main, move):
    branch = machine.git("branch", "--show-current")
    machine.git(*move)
    assert f"git switch {branch}" in session().shell("git commit -m x")[1]
    assert session().passes(f"git switch {branch} && git commit -m x")


def test_a_second_live_writer_is_refused_until_the_first_ends(machine, session, main):
    first, second = session("claude", id="first"), session("codex", id="second")
    first.say("Go.")
    assert (
        first.write("a.py")
        == session("claude", id="first", subagent="a").write("b.py")
        == (None, "")
    )
    assert "live writer: claude session first" in second.write("a.py")[1]
    assert second.passes("git diff") and not second.passes("git add a.py")
    assert "Your role: reader" in machine.start_text("codex", {"session_id": "second"})
    first.hook("session-end", {})
    assert second.write("a.py") == (None, "")
    assert "live writer: codex session second" in first.write("a.py")[1]


def test_of_sessions_that_write_at_once_one_wins(session, main):
    agents = [session(id=f"s{n}") for n in range(6)]
    for agent in agents:
        agent.say("Go.")
    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(lambda agent: agent.write("a.py") == (None, ""), agents)) == 1


def test_only_the_tickets_own_session_is_told(machine, session, main):
    given = machine.start_text()
    assert "Your role: its one writer" in given and "> 2. It is fast" in given
    session("claude").write("a.py")
    assert 'Ticket "42"' in machine.start_text(fields={"cwd": str(main), "source": "compact"})
    assert 'Ticket "42"' not in machine.start_text(fields={"cwd": str(main), "session_id": "other"})


def test_the_writer_is_told_once_at_60_percent(machine, session, main):
    agent, log, told = session("claude"), machine.root / "log.jsonl", []
    agent.write("a.py")
    for number, tokens in enumerate((590, 610, 700)):
        usage = {"input_tokens": tokens, "output_tokens": 1}
        message = {
            "id": f"m{number}",
            "usage": usage,
            "content": [{"type": "text", "text": "x" * 5000}],
        }
        with log.open("a") as file:
            print(json.dumps({"type": "assistant", "message": message}), file=file)
        answer = agent.finish(
            transcript_path=str(log), context_window={"context_window_size": 1000}
        )
        told.append("Begin the handback of ticket 42" in json.dumps(answer))
    assert told == [False, True, False] and machine.failures() == []


def make_ready(machine, monkeypatch, name="a.py"):
    """A stand-in for the review's receipt. The real review has its own tests."""
    machine.write(name, "A = 1\n")
    machine.git("add", "-A")
    machine.git("commit", "-qm", "feat: add it")
    machine.builder("ticket", "mark", "simplify", "--pass", "simplify")
    machine.builder("prove", "--", "true")
    for key, value in machine.env.items():
        monkeypatch.setenv(key, value)
    base, head = machine.git("rev-parse", "main"), machine.git("rev-parse", "HEAD")
    fields = {
        "Range": f"{base}..{head}",
        "Reviewed": head,
        "Vendor": "x",
        "Pass": "1",
        "Tests": "RAN",
    }
    mark.write(str(machine.repo), "arm(ticket)", "review 42", fields)


def reasons(machine, *words):
    return "\n".join(machine.json("ticket", "handback", *words, code=1)["reasons"])


def test_handback_lists_every_reason(machine, main):
    machine.write("loose.py", "")
    machine.git("switch", "-qc", "other")
    said = reasons(machine)
    for part in (
        "not clean: loose.py",
        "not on its branch",
        "No file differs",
        "Run `builder ticket mark simplify --pass simplify`",
        "arm",
        "not fresh",
        "Criterion 2",
    ):
        assert part in said
    machine.builder("ticket", "handback", "--evidence", "3=x", code=2)
    assert "no ticket's worktree" in machine.builder("ticket", "handback", cwd=main, code=1).stderr


def test_a_change_that_users_see_needs_browser_evidence_or_a_named_skip(machine, main, monkeypatch):
    make_ready(machine, monkeypatch, "Page.TSX")
    assert "Users can see this change: Page.TSX" in reasons(machine, *EVIDENCE)
    machine.builder("ticket", "handback", "--check", *EVIDENCE, "--skip-browser", "only types")
    seen = ("--browser", "/cart", "390x844", "the total")
    printed = machine.builder("ticket", "handback", "--no-push", *EVIDENCE, *seen).stdout
    assert machine.git("rev-parse", "HEAD") in printed and "/cart, at 390x844: the total" in printed


def test_a_commit_after_the_review_stops_the_handback(machine, main, monkeypatch):
    make_ready(machine, monkeypatch)
    machine.write("a.py", "A = 2\n")
    machine.git("commit", "-qam", "fix: late")
    said = reasons(machine, *EVIDENCE)
    assert "arm" in said and "simplify" in said and "not fresh" in said


def test_the_push_follows_the_send_rules(machine, session, main, monkeypatch):
    make_ready(machine, monkeypatch)
    bare, branch = machine.root / "bare.git", machine.git("branch", "--show-current")
    machine.git("init", "-q", "--bare", bare)
    machine.git("config", "core.sshCommand", f"git receive-pack '{bare}' #")
    machine.git("config", "ssh.variant", "simple")
    words, inside = ("ticket", "handback", *EVIDENCE), {"CODEX_SESSION_ID": "s1"}
    assert "Nothing was sent" in machine.builder(*words, code=1).stderr
    assert "Nothing was sent" in machine.builder(*words, "--yes", env=inside, code=1).stderr
    agent = session()
    assert agent.passes("builder ticket handback --check")
    assert f"push to {ORIGIN}#{branch}" in agent.shell("builder ticket handback --yes")[1]
    assert machine.git("for-each-ref", cwd=bare) == ""
    agent.say(f"yes {agent.code('builder ticket handback')}")
    assert agent.passes("builder ticket handback")
    assert f"Pushed {branch}" in machine.builder(*words, env=inside).stdout
    assert machine.git("rev-parse", branch, cwd=bare) == machine.git("rev-parse", "HEAD")
    machine.builder("rules", "add", "deny", "push", "origin")
    assert "is against rule" in machine.builder(*words, "--yes", code=1).stderr
