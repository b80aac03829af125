"""`builder ticket handback --pr`, with real gh and a mock API."""

import json

import pytest

from support import forge as mock
from support.guarded import ORIGIN
from support.tickets import commit, review, serve_origin, start

WORDS = ("ticket", "handback", "--pr", "--evidence", "1=test_sum passes")
CALL = "builder ticket handback --pr --evidence '1=test_sum passes'"
INSIDE = {"CODEX_SESSION_ID": "s1"}


def finish(machine):
    machine.builder("ticket", "mark", "simplify", "--pass", "simplify")
    machine.builder("prove", "--", "true")
    review(machine, machine.repo)


@pytest.fixture
def forge(machine, session):
    """The machine's commands run in the worktree of a ticket with one commit."""
    with mock.serving(serve_origin(machine), machine.bin, machine.env) as served:
        served.add_issue(42, "Totals are wrong", "## Done when\n- Totals <b>add</b> up\n")
        machine.git("fetch", "-q")
        served.main, machine.repo = machine.repo, start(machine, "42", "--issue", "42")
        commit(machine, machine.repo, "a.py")
        yield served


def test_it_opens_one_and_updates_it_after_a_rebase_and_the_merge_ends_it(machine, forge):
    forge.add_pull(headRefName="stranger:ticket/42", baseRefName="main", body="Theirs")
    machine.write(machine.state / "deny-list.txt", "bluebird\n")
    machine.builder("decide", "Round as Bluebird does", "--why", "cents")
    finish(machine)
    assert "Nothing was sent" in machine.builder(*WORDS, code=1).stderr
    assert f"Opened https://{ORIGIN}/pull/102" in machine.builder(*WORDS, "--yes").stdout
    theirs, pull = forge.pulls
    assert pull["baseRefName"] == "main"
    for part in ("Closes #42", r"Totals \<b\>add\</b\> up (evidence: test\_sum", "Round as ***"):
        assert part in pull["body"]
    for part in ("For:", "Non-goals", "Browser", "Outside", "Bluebird"):
        assert part not in pull["body"]

    pull.update(title="Mine", body=f"Above\n{pull['body']}\nBelow".replace("\n", "\r\n"))
    commit(machine, forge.main, "b.py")
    machine.git("push", "-q", "origin", "main")
    machine.git("rebase", "-q", "main")
    finish(machine)
    done = machine.json(*WORDS, "--evidence", r"1=it ran \1 again", "--yes")
    assert "with a lease" in done["push"] and not done["pull_request"]["opened"]
    assert forge.git("rev-parse", "ticket/42") == machine.git("rev-parse", "HEAD")
    assert (len(forge.pulls), theirs["body"], pull["title"]) == (2, "Theirs", "Mine")
    assert pull["body"].startswith("Above\r\n") and pull["body"].endswith("\r\nBelow")
    assert r"it ran \\1 again" in pull["body"] and r"test\_sum" not in pull["body"]

    tree, machine.repo = machine.repo, forge.main
    assert machine.json("ticket", "list")["tickets"][0]["pull_request"]["number"] == 102
    assert machine.json("ticket", "clean", "--merged")["kept"] == ["42"]
    forge.merge(pull)
    assert "Ticket 42 is cleaned" in machine.builder("ticket", "clean", "--merged").stdout
    assert not tree.exists()


def test_one_yes_covers_both_sends_and_nothing_is_left_waiting(machine, session, forge):
    agent = session()
    machine.program("claude", """echo '{"type": "result", "result": "Verdict: PASS"}'""")
    machine.builder("ticket", "mark", "simplify", "--pass", "simplify")
    machine.builder("prove", "--", "true")
    assert not agent.passes("builder ticket review")
    assert "waits for a yes" in machine.builder("report").stdout
    machine.builder("ticket", "review", "--with", "claude", "--yes")
    held = agent.shell(CALL)[1]
    assert f"push to {ORIGIN}#ticket/42" in held and f"pull request on {ORIGIN}" in held
    agent.say(f"yes {agent.code(CALL)}")
    assert not agent.passes(CALL.replace("passes", "fails"))
    assert agent.passes(CALL)
    printed = machine.builder(*WORDS, env=INSIDE).stdout
    assert "show code to claude: allowed (yes in a terminal)" in printed and "waits" not in printed
    assert len(forge.pulls) == 1
    machine.builder("rules", "preset", "everyday")
    machine.git("commit", "-q", "--amend", "--allow-empty", "-m", "chore: another commit")
    assert agent.passes(CALL)


def test_a_blocking_review_stops_both_sends(machine, forge):
    finish(machine)
    review(machine, machine.repo, "BLOCKING")
    assert "is BLOCKING" in machine.builder(*WORDS, "--yes", code=1).stdout
    assert not forge.pulls and not forge.git("rev-parse", "--verify", "ticket/42")


def test_a_commit_of_a_teammate_is_never_overwritten(machine, forge):
    finish(machine)
    machine.builder(*WORDS, "--yes")
    theirs = forge.git("commit-tree", "-p", "ticket/42", "-m", "fix: theirs", "ticket/42^{tree}")
    forge.git("update-ref", "refs/heads/ticket/42", theirs)
    machine.git("commit", "-q", "--amend", "--allow-empty", "--no-edit", "--date=2001-01-01")
    assert "has changed on origin" in machine.builder(*WORDS, "--yes", code=1).stderr
    machine.git("fetch", "-q")
    assert "git pull --rebase origin" in machine.builder(*WORDS, "--check", code=1).stdout
    machine.builder(*WORDS, "--yes", code=1)
    assert forge.git("rev-parse", "ticket/42") == theirs


def test_a_fork_a_convention_and_each_failure(machine, forge):
    commit(machine, machine.repo, "builder.json", json.dumps({"commits": "conventional"}))
    machine.git("remote", "rename", "origin", "upstream")
    machine.git("remote", "add", "origin", "git@git.example.com:me/shop.git")
    finish(machine)
    hook = machine.write(forge.bare / "hooks/pre-receive", "#!/bin/sh\nseq 101 110; exit 1\n")
    hook.chmod(0o755)
    assert "| remote: 101" in machine.builder(*WORDS, "--yes", code=1).stderr
    hook.unlink()
    forge.refusal = "No access"
    said = machine.builder(*WORDS, "--yes", code=1).stderr
    assert "The branch is pushed" in said and "No access" in said
    forge.refusal = None
    machine.builder(*WORDS, "--yes")
    (pull,) = forge.pulls
    assert (pull["title"], pull["headRepositoryOwner"]) == ("feat: write a.py", {"login": "me"})
    machine.builder(*WORDS, "--yes", "--title", "fix: $(totals)")
    assert [pull["title"] for pull in forge.pulls] == ["fix: $(totals)"]
    machine.builder(*WORDS, "--no-push", code=2)
