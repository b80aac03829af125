"""`builder ticket list`, with a stand-in for gh."""

import json
import shutil

from support.tickets import commit, forge_has, review, running, start

PASSED = {"name": "lint", "status": "COMPLETED", "conclusion": "SUCCESS"}
RUNNING = {"name": "test", "status": "IN_PROGRESS", "conclusion": ""}
FAILED = {"name": "test\x1b[2J", "status": "COMPLETED", "conclusion": "FAILURE"}


def pull(id, *checks, **more):
    return {
        "number": int(id),
        "url": f"https://git.example.com/acme/shop/pull/{id}",
        "state": "OPEN",
        "headRefName": f"ticket/{id}",
        "isCrossRepository": False,
        "statusCheckRollup": checks,
        **more,
    }


def test_each_ticket_has_its_owner_state_and_checks(machine, session):
    assert "No tickets" in machine.builder("ticket", "list").stdout
    session().say("Go.")
    start(machine, "1", env={"CODEX_SESSION_ID": "s1"})
    shutil.rmtree([start(machine, id) for id in "2345"][-1])
    rows = [
        pull("1", FAILED, number=9, isCrossRepository=True),
        pull("1", PASSED, {"context": "deploy", "state": "SUCCESS"}),
        pull("2", PASSED, RUNNING),
        pull("3", RUNNING, FAILED, {"context": "deploy", "state": "ERROR"}),
        pull("4", state="MERGED"),
    ]
    forge_has(machine, pr=rows)
    found = machine.json("ticket", "list")["tickets"]
    checks = [ticket["pull_request"] and ticket["pull_request"]["checks"] for ticket in found]
    assert checks == ["passing", "pending", "failing", "none", None]
    assert found[4]["pull_request_cause"] == "the branch has no pull request"
    text = machine.builder("ticket", "list").stdout
    for part in ("1: open\n  owner: codex session s1", "(deploy, test", "#4 merged", "is gone"):
        assert part in text
    assert "\x1b" not in text


def test_verdict_proof_commits_and_merged_need_no_gh(machine):
    trees = {id: start(machine, id) for id in ("blocked", "gone", "merged", "new", "squashed")}
    for id in sorted(trees.keys() - {"new"}):
        commit(machine, trees[id], f"{id}.py")
        machine.builder("prove", "--", "true", cwd=trees[id])
        review(machine, trees[id], "BLOCKING" if id == "blocked" else "PASS")
    commit(machine, trees["blocked"], "fix.py")
    machine.git("merge", "-q", "--no-ff", "--no-edit", "ticket/merged")
    machine.git("merge", "-q", "--squash", "ticket/squashed")
    machine.git("commit", "-qm", "feat: squashed")
    for id in ("new", "gone"):
        machine.git("rebase", "-q", "main", cwd=trees[id])
    shutil.rmtree(trees["gone"])
    machine.program("gh", "exit 127")
    assert {
        t["id"]: (t["review"]["state"], t["proof"], t["commits"], t["merged"])
        for t in machine.json("ticket", "list")["tickets"]
    } == {
        "blocked": ("blocking", "stale", 2, False),
        "gone": ("stale", "unknown", 1, False),
        "merged": ("passing", "fresh", 1, True),
        "new": ("none", "missing", 0, False),
        "squashed": ("passing", "fresh", 1, True),
    }
    machine.git("branch", "-m", "ticket/new", "aside")
    machine.write(trees["blocked"] / "builder.json", '{"checks": 5}')
    text = machine.builder("ticket", "list").stdout
    assert "commits: 1\n  review: PASS, by x.\n  proof: fresh\n  merged: yes\n" in text
    assert "review: BLOCKING" in text and "The branch is gone" in text


def test_when_gh_fails_the_pull_request_is_unknown(machine):
    start(machine)
    for script, cause in (
        ("echo 'log in first' >&2; exit 4", "log in first"),
        ("echo '<html>'", "did not print the JSON"),
        ("echo '[5]'", "did not print the JSON"),
    ):
        machine.program("gh", script)
        text = machine.builder("ticket", "list").stdout
        assert "pull request: unknown" in text and cause in text


def test_a_watch_notifies_of_each_change_and_not_of_a_failure_of_gh(machine):
    start(machine)
    machine.program("notify-send", 'for last; do :; done; echo "$last" >> ~/notes')
    forge_has(machine, pr=[pull("42", RUNNING)])
    words = ("ticket", "list", "--watch", "--interval", "1", "--json")
    with running(machine, "timeout", "60", machine.launcher, *words) as watch:
        try:
            assert json.loads(watch.stdout.readline())["tickets"][0]["id"] == "42"
            assert "Watching" in watch.stderr.readline()
            forge_has(machine)
            assert "unknown for now" in watch.stderr.readline()
            forge_has(machine, pr=[pull("42", PASSED)])
            changes = [json.loads(watch.stdout.readline())]
            machine.builder("ticket", "clean", "42")
            while "is cleaned" not in changes[-1]["change"]:
                changes.append(json.loads(watch.stdout.readline()))
        finally:
            watch.terminate()
            watch.wait()
    assert changes[0]["change"] == "Ticket 42 has a new pull request: #42 open, checks passing."
    assert (machine.home / "notes").read_text().splitlines() == [c["change"] for c in changes]


def test_only_the_newest_run_of_a_check_counts_and_no_check_is_left_out(machine):
    def run(conclusion, began, ended, workflow="CI"):
        times = {
            "startedAt": f"2026-01-01T{began}:00:00Z",
            "completedAt": f"2026-01-01T{ended}:00:00Z",
        }
        return {"name": "test", "workflowName": workflow, "conclusion": conclusion, **times}

    cases = [
        ("passing", [run("SUCCESS", 12, 13), run("FAILURE", 10, 11)]),
        ("failing", [run("SUCCESS", 10, 11), run("FAILURE", 12, 13)]),
        ("failing", [run("FAILURE", 10, 13), run("SUCCESS", 11, 12)]),
        ("failing", [run("FAILURE", 10, 11), run("SUCCESS", 12, 13, "Other")]),
        ("failing", [*({**PASSED, "name": str(n)} for n in range(100)), FAILED]),
    ]
    for id in range(1, len(cases) + 1):
        start(machine, str(id))
    forge_has(machine, pr=[pull(id, *checks) for id, (_, checks) in enumerate(cases, 1)])
    found = machine.json("ticket", "list")["tickets"]
    assert [ticket["pull_request"]["checks"] for ticket in found] == [case[0] for case in cases]
