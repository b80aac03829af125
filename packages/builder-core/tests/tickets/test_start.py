"""`builder ticket start`, with real git."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from builder_core.tickets import criteria
from support.guarded import ORIGIN
from support.tickets import commit, forge_has, refused_start, running, serve_origin, soon, start

START = ("ticket", "start", "42", "--base", "main")
BRIEF = "# Export\n- background\n\n## Done when\n1. It has a header\n2. A café\n   stays a café\n"
CRITERIA = ["It has a header", "A café stays a café"]


def tickets(machine, **options):
    return [ticket["id"] for ticket in machine.json("ticket", "list", **options)["tickets"]]


def test_it_records_the_exact_base_and_the_criteria(machine):
    base = commit(machine, machine.repo, "a.txt")
    started = machine.json(*START, "--brief", machine.write(machine.root / "brief.md", BRIEF))
    commit(machine, machine.repo, "later.txt")
    assert (started["branch"], started["criteria"]) == ("ticket/42", CRITERIA)
    assert machine.git("rev-parse", "HEAD", cwd=started["worktree"]) == started["base"] == base
    assert machine.git("status", "--porcelain") == ""
    again = machine.json(*START, "--take-over")
    assert (again["base"], again["criteria"], again["resumed"]) == (base, CRITERIA, True)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + BRIEF.replace("\n", "\r\n"),
        BRIEF.replace("## Done when", "**ACCEPTANCE CRITERIA:**").replace(". ", ".\t"),
        BRIEF + "```\n- code\n```\n<!-- - hidden -->\n## Notes\n- no criterion\n",
        "- background\n- [ ] It has a header\n- [X] A cafe\u0301 stays a café\n",
        BRIEF.replace("1. It has a header", "\x1b[32m1. It has a header\x1b[0m"),
        "• It has a header\n\n• A café stays a café",
    ],
)
def test_a_brief_as_people_save_it(text):
    assert criteria.of_text(text) == CRITERIA


def test_a_brief_that_cannot_be_read_makes_no_claim(machine):
    for content, cause in ((BRIEF.encode("utf-16"), "not UTF-8"), ("- a\n" * 60_000, "200,000")):
        brief = machine.write(machine.root / "brief.md", content)
        assert cause in refused_start(machine, "42", "--brief", brief, code=2)
    assert "cannot be read" in refused_start(machine, "42", "--brief", "none.md", code=2)
    assert tickets(machine) == []


def test_the_criteria_of_an_issue(machine):
    forge_has(machine, issue=[{"number": 7, "title": "Export", "body": BRIEF}])
    assert "Could not resolve" in refused_start(machine, "42", "--issue", "8")
    assert machine.json(*START, "--issue", "7")["criteria"] == CRITERIA


def test_each_odd_id_gets_its_own_branch_and_folder(machine):
    ids = ["a/b", "a b", "a-b", "-rf", "../../up", "x.lock", "工单", "$(touch x)", "n" * 200]
    trees = {start(machine, id) for id in ids}
    assert len(trees) == len(ids)
    assert {tree.parent for tree in trees} == {machine.root / "repo-tickets"}
    assert sorted(tickets(machine)) == sorted(ids)
    assert "another spelling" in refused_start(machine, "A-B")
    machine.builder("ticket", "clean", "--", "-rf")
    for id in (" ", "a\nb", "\x1b[2J", "n" * 201):
        assert "one line of 1 to 200" in refused_start(machine, id, code=2)


def test_an_id_that_starts_with_a_dash_is_told_where_to_go(machine):
    said = machine.builder("ticket", "start", "-x", "--base", "main", code=2).stderr
    assert "ticket start --help" in said and tickets(machine) == []
    assert "after --" in machine.builder("ticket", "start", "--help").stdout


def test_an_unknown_base_and_a_shallow_clone(machine):
    for base in ("mian", "^main", "main..main", ""):
        assert f"'{base}' is no commit" in refused_start(machine, base=base, code=2)
    old = machine.git("rev-parse", "HEAD")
    commit(machine, machine.repo, "a.txt")
    shallow = machine.root / "shallow"
    machine.git("clone", "-q", "--depth=1", f"file://{machine.repo}", shallow)
    assert "--unshallow" in refused_start(machine, base=old, cwd=shallow, code=2)
    assert tickets(machine) == tickets(machine, cwd=shallow) == []
    assert (start(machine, cwd=shallow) / "a.txt").exists()
    machine.builder("ticket", "clean", "42", cwd=shallow)


def test_it_takes_no_branch_or_folder_that_is_there(machine):
    machine.git("branch", "ticket/1")
    kept = machine.write(machine.root / "repo-tickets/2/mine.txt", "mine")
    assert "ticket/1 is in the way" in refused_start(machine, "1")
    assert "2 is in the way" in refused_start(machine, "2")
    assert tickets(machine) == [] and kept.exists()


def race(machine, folders, *words):
    def claim(folder):
        return machine.run(machine.launcher, *START, *words, cwd=folder)

    with ThreadPoolExecutor(len(folders)) as pool:
        results = list(pool.map(claim, folders))
    assert sorted(each.returncode for each in results) == [0] + [1] * (len(folders) - 1)
    assert all("already claimed" in each.stderr for each in results if each.returncode)
    return [folder for _, folder in sorted(zip((each.returncode for each in results), folders))]


def test_of_racing_claims_one_wins(machine):
    race(machine, [machine.repo] * 4)
    assert tickets(machine) == ["42"]


def test_of_two_clones_one_gets_the_remote_claim_until_it_cleans(machine, session):
    bare, other = serve_origin(machine), machine.root / "other"
    machine.git("clone", "-q", machine.git("remote", "get-url", "origin"), other)
    winner, loser = race(machine, [machine.repo, other], "--remote", "origin", "--yes")
    assert tickets(machine, cwd=loser) == [] and not Path(f"{loser}-tickets/42").exists()
    assert "from another clone" in refused_start(
        machine, "42", "--remote", "origin", "--yes", cwd=loser
    )
    assert machine.git("ls-tree", "refs/builder/claims/42", cwd=bare) == ""
    assert "Nothing was sent" in machine.builder("ticket", "clean", "42", cwd=winner, code=1).stderr
    machine.builder("ticket", "clean", "42", "--yes", cwd=winner)
    start(machine, "42", "--remote", "origin", "--yes", cwd=loser)


def test_a_clean_leaves_the_remote_claim_of_another_clone(machine, session):
    bare = serve_origin(machine)
    start(machine, "42", "--remote", "origin", "--yes")
    machine.git("update-ref", "refs/builder/claims/42", "main", cwd=bare)
    machine.builder("ticket", "clean", "42", "--yes")
    assert machine.git("for-each-ref", "refs/builder", cwd=bare)


def test_a_remote_claim_is_a_send(machine, session):
    bare, agent, inside = serve_origin(machine), session(), {"CODEX_SESSION_ID": "s1"}
    words, command = ("--remote", "origin"), "builder ticket start 42 --base main --remote origin"
    assert "no remote 'x'" in refused_start(machine, "42", "--remote", "x", code=2)
    assert "Nothing was sent" in refused_start(machine, "42", *words)
    assert "Nothing was sent" in refused_start(machine, "42", *words, "--yes", env=inside)
    assert agent.passes("builder ticket start 42 --base main")
    assert ORIGIN in agent.shell(command)[1]
    assert machine.git("for-each-ref", "refs/builder", cwd=bare) == "" and tickets(machine) == []
    agent.say(f"yes {agent.code(command)}")
    assert agent.passes(command)
    start(machine, "42", *words, env=inside)
    assert machine.git("for-each-ref", "refs/builder", cwd=bare)
    assert ORIGIN in agent.shell("builder ticket clean 42")[1]


def test_a_remote_that_fails_leaves_no_claim(machine, session):
    shutil.rmtree(serve_origin(machine))
    assert "did not reach origin" in refused_start(machine, "42", "--remote", "origin", "--yes")
    assert tickets(machine) == []


def test_only_a_dead_owners_claim_can_be_taken_over(machine, session):
    owner = session(id="first")
    owner.say("Go.")
    tree = start(machine, env={"CODEX_SESSION_ID": "first"})
    work = machine.write(tree / "work.txt", "half")
    assert "by codex session first" in refused_start(machine, "42", "--take-over")
    owner.hook("session-end", {})
    assert "Add `--take-over`" in refused_start(machine)
    assert start(machine, "42", "--take-over", env={"CODEX_SESSION_ID": "second"}) == tree
    assert machine.json("ticket", "list")["tickets"][0]["owner"]["session"] == "second"
    assert work.read_text() == "half"


def test_a_take_over_brings_back_a_deleted_folder_with_its_staged_work(machine):
    tree = start(machine)
    machine.write(tree / "staged.txt", "kept")
    machine.git("add", "-A", cwd=tree)
    shutil.rmtree(tree)
    assert (start(machine, "42", "--take-over") / "staged.txt").read_text() == "kept"


def test_a_take_over_follows_a_worktree_that_was_moved(machine):
    moved = machine.root / "moved"
    machine.git("worktree", "move", start(machine), moved)
    assert "--take-over" in machine.builder("ticket", "clean", "42", code=1).stdout
    assert start(machine, "42", "--take-over") == moved
    machine.builder("ticket", "clean", "42")
    assert not moved.exists()


def test_a_start_from_a_ticket_puts_no_worktree_beside_a_separate_git_folder(machine):
    machine.git("init", "-q", "--separate-git-dir", machine.home / "store")
    first = start(machine, "1")
    assert start(machine, "2", cwd=first).parent == first.parent == machine.root / "repo-tickets"


@pytest.fixture
def paused(machine):
    """The first checkout stops at b.txt until `go` exists. `group` has git's process group."""
    for name in ("a.txt", "b.txt", "c.txt"):
        commit(machine, machine.repo, name)
    machine.write(".git/info/attributes", "b.txt filter=pause\n")
    machine.program(
        "pause",
        """[ -e ~/group ] && exec cat
python3 -c 'import os; print(os.getpgrp())' > ~/new && mv ~/new ~/group
for _ in $(seq 600); do [ -e ~/go ] || sleep 0.05; done; cat""",
    )
    machine.git("config", "filter.pause.smudge", "pause")
    with running(machine, machine.launcher, *START) as process:
        soon((machine.home / "group").exists)
        yield process
        (machine.home / "go").touch()


def is_whole(machine, tree):
    is_locked = "locked" in machine.git("worktree", "list", "--porcelain").split()
    return machine.git("status", "-sb", cwd=tree) == "## ticket/42" and not is_locked


@pytest.mark.parametrize("then", ["start", "clean"])
def test_a_start_that_was_killed_with_its_git(machine, paused, then):
    paused.kill()
    os.killpg(int((machine.home / "group").read_text()), signal.SIGKILL)
    tree = machine.root / "repo-tickets/42"
    assert not (tree / "c.txt").exists()
    if then == "start":
        assert is_whole(machine, start(machine))
    else:
        assert machine.json("ticket", "clean", "42")["cleaned"] and not tree.exists()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_start_waits_for_the_git_that_a_killed_one_left(machine, paused, number):
    paused.send_signal(number)
    paused.wait()
    with running(machine, machine.launcher, *START) as again:
        assert "Waiting for" in again.stderr.readline()
        (machine.home / "go").touch()
        assert again.wait(30) == 0
    assert is_whole(machine, machine.root / "repo-tickets/42")


def test_a_service_that_a_git_hook_starts_keeps_no_lock(machine):
    script = "#!/bin/sh\nsleep 30 > /dev/null 2>&1 &\necho $! >> ~/pids\n"
    machine.write(".git/hooks/post-checkout", script).chmod(0o755)
    try:
        start(machine, "1")
        assert machine.builder(*START).stderr == ""
    finally:
        for pid in (machine.home / "pids").read_text().split():
            os.kill(int(pid), signal.SIGKILL)


@pytest.mark.parametrize("text", ["{", "{}", '{"id": "42", "criteria": 5}'])
def test_a_damaged_claim_is_named_and_the_work_stays(machine, text):
    tree = start(machine)
    claim = machine.write(".git/builder/tickets/42.json", text)
    for words in (["list"], ["clean", "42"], [*START[1:], "--take-over"]):
        assert f"{claim} is damaged" in machine.builder("ticket", *words, code=1).stderr
    assert tree.exists()
