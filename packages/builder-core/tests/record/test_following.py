"""The record follows the work: to a new branch, a moved folder and a second clone."""

import os
import shutil
import time

import pytest

from support.real import unavailable

URL = "https://me:hunter2@example.invalid/Shop/app.git"


@pytest.fixture(params=["files", "reftable"])
def refs(request, machine):
    if request.param == "reftable":
        newest = shutil.which("git", path=os.pathsep.join(reversed(os.get_exec_path())))
        machine.program("git", f'exec "{newest}" "$@"')
        if machine.run("git", "refs", "migrate", "--ref-format=reftable").returncode:
            unavailable("this git has no reftable")


def next_second():
    """A reflog counts in whole seconds."""
    time.sleep(1.02 - time.time() % 1)


def record(machine, text, **options):
    machine.builder("goal", "--for", "Owners", "--outcome", text, **options)
    machine.builder("decide", text, "--why", "Exact", **options)


def seen(machine, **options):
    report = machine.json("report", **options)
    return report["outcome"], [call["text"] for call in report["calls"]]


def commit(machine):
    machine.git("commit", "-q", "--allow-empty", "-m", "feat: more")


def test_a_record_from_main_goes_to_the_new_branch_and_to_no_later_one(machine, refs):
    record(machine, "cents")
    machine.git("switch", "-qc", "typo")
    machine.git("branch", "-m", "feat")
    assert seen(machine) == ("cents", ["cents"]) and '"cents"' in machine.start_text()
    commit(machine)
    next_second()
    machine.git("switch", "-q", "main")
    assert seen(machine) == (None, [])
    record(machine, "tax")
    machine.git("switch", "-qc", "next")
    assert seen(machine) == ("tax", ["tax"])
    machine.git("switch", "-q", "feat")
    assert seen(machine) == ("cents", ["cents"])


@pytest.mark.parametrize("between", ["commit", "done", "old branch", "worktree"])
def test_a_record_stays_on_main(machine, between):
    machine.git("branch", "old")
    record(machine, "cents")
    next_second()
    folder = machine.repo
    if between == "commit":
        commit(machine)
    if between == "done":
        machine.builder("goal", "--done")
    if between == "old branch":
        machine.git("switch", "-q", "--detach")
        machine.git("switch", "-q", "old")
    elif between == "worktree":
        folder = machine.root / "tree"
        machine.git("worktree", "add", "-qb", "feat", folder)
    else:
        machine.git("switch", "-qc", "feat")
    assert seen(machine, cwd=folder) == (None, [])
    machine.git("switch", "-q", "main")
    assert seen(machine) == ("cents", ["cents"])


def test_a_branch_that_is_made_again_has_no_old_goal(machine, refs):
    record(machine, "from main")
    machine.git("switch", "-qc", "fix")
    record(machine, "old")
    commit(machine)
    next_second()
    machine.git("switch", "-q", "main")
    machine.git("branch", "-D", "fix")
    machine.git("switch", "-qc", "fix")
    assert seen(machine) == (None, [])


@pytest.mark.parametrize("url", [None, URL])
def test_a_moved_repository_keeps_its_record(machine, url):
    if url:
        machine.git("remote", "add", "origin", url)
    machine.git("switch", "-qc", "feat")
    record(machine, "cents")
    machine.builder("prove", "--", "true")
    machine.repo = machine.repo.rename(machine.root / "moved")
    assert seen(machine) == ("cents", ["cents"]) and machine.json("report")["proved"]
    record(machine, "tax")
    machine.repo = machine.repo.rename(machine.root / "again")
    assert seen(machine) == ("tax", ["cents", "tax"])
    assert b"hunter2" not in machine.ledger.read_bytes()
    assert machine.json("decisions", "--all", cwd=machine.new_repo("other")) == []


@pytest.mark.parametrize("urls", [(), (URL, "git@example.invalid:shop/app")])
def test_a_second_clone_has_the_record_of_a_branch_that_it_fetched(machine, urls):
    machine.git("branch", "fix")
    record(machine, "cents")
    machine.git("switch", "-qc", "feat")
    commit(machine)
    next_second()
    machine.git("switch", "-q", "main")
    clone = machine.root / "clone"
    machine.git("clone", "-q", machine.repo, clone)
    for url, folder in zip(urls, (machine.repo, clone)):
        machine.git("config", "remote.origin.url", url, cwd=folder)
    machine.git("switch", "-q", "feat", cwd=clone)
    assert seen(machine, cwd=clone) == ("cents", ["cents"])
    machine.git("switch", "-qc", "fix", "--no-track", "main", cwd=clone)
    record(machine, "another fix", cwd=clone)
    machine.git("switch", "-q", "fix")
    assert seen(machine) == (None, []) and len(machine.json("decisions", "--all")) == 2


def test_two_clones_on_main_each_keep_their_own_goal(machine):
    clone = machine.root / "clone"
    machine.git("clone", "-q", machine.repo, clone)
    record(machine, "cents")
    record(machine, "tax", cwd=clone)
    machine.builder("goal", "--done", cwd=clone)
    assert machine.json("goal")["outcome"] == "cents"


def test_two_projects_from_one_template_share_nothing(machine):
    other = shutil.copytree(machine.repo, machine.root / "other")
    machine.git("remote", "add", "origin", URL)
    machine.git("remote", "add", "origin", "https://example.invalid/shop/site", cwd=other)
    record(machine, "cents", cwd=other)
    assert machine.json("decisions", "--all") == []
    shutil.rmtree(other)
    assert machine.json("decisions", "--all") == []


def test_the_report_has_a_send_after_many_on_another_branch(machine, session):
    session().shell("git push https://example.invalid/app main")
    before = machine.json("report")["outside"]
    machine.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 600)"
        " INSERT INTO sends (at, harness, session, call, repository, branch, kind, destination,"
        " command, state) SELECT at, harness, session, i, repository, 'other', kind, destination,"
        " command, 'run' FROM n, sends"
    )
    assert len(before) == 1 and machine.json("report")["outside"] == before


def test_a_link_that_came_after_the_decision_moves_too(machine):
    machine.builder("decide", "cents", "--why", "Exact")
    machine.git("add", machine.write("price.py", "CENTS = 100\n"))
    commit(machine)
    assert len(machine.json("decisions", "price.py")) == 1
    machine.repo = machine.repo.rename(machine.root / "moved")
    assert len(machine.json("decisions", "price.py")) == 1
