"""Weakened tests in the report, the handback and the stop gate, on real repositories."""

import pytest

from support import tickets
from support.machine import commit

PATH = "tests/test_cart.py"
TESTS = "def test_sum():\n    assert total(2) == 4\n\n\ndef test_tax():\n    assert tax(10) == 1\n"
SKIPPED = TESTS.replace("def test_tax", "@pytest.mark.skip\ndef test_tax")


@pytest.fixture(autouse=True)
def cart(machine):
    machine.write(PATH, TESTS)
    commit(machine)


def weakened(machine):
    return [(row["path"], row["line"], row["kind"]) for row in machine.json("report")["weakened"]]


def test_the_report_shows_it_with_its_reason_until_it_is_undone(machine):
    assert "Weakened" not in machine.builder("report").stdout
    machine.write(PATH, SKIPPED)
    for other in ("Skip in other/test_cart.py", f"Keep {PATH}::test_sum", "Keep test_taxes"):
        machine.builder("decide", other, "--why", "a test")
    text = machine.builder("report").stdout
    assert f"Weakened tests: {PATH}:5: new skip" in text and "No reason is recorded." in text
    machine.builder("decide", "Skip test_tax", "--why", "the rate is not settled")
    assert "Reason: Skip test_tax: the rate is not settled" in machine.builder("report").stdout
    assert "**Weakened tests:**" in machine.builder("report", "--markdown").stdout
    machine.write(PATH, TESTS)
    assert weakened(machine) == []


def test_a_branch_counts_its_commits_and_untracked_files(machine):
    machine.git("switch", "-qc", "work")
    machine.write(PATH, SKIPPED)
    commit(machine)
    machine.write("a b.test.js", "it.only('a', () => {});\n")
    assert weakened(machine) == [("a b.test.js", 1, "only"), (PATH, 5, "skip")]


@pytest.mark.parametrize("branch", ["main", "work"])
def test_the_work_runs_from_its_goal_to_its_end(machine, branch):
    machine.git("switch", "-qC", branch)
    machine.builder("goal", "--for", "buyers", "--outcome", "they pay")
    machine.write(PATH, SKIPPED)
    commit(machine)
    machine.builder("goal", "--non-goal", "refunds")
    assert "head" not in machine.json("goal")
    machine.builder("goal", "--done")
    assert weakened(machine) == [(PATH, 5, "skip")]
    machine.builder("goal", "--for", "buyers", "--outcome", "they return goods")
    assert weakened(machine) == []


def test_a_huge_file_a_link_and_a_diff_driver_are_left_alone(machine):
    machine.program("driver", f"touch {machine.root}/ran")
    machine.git("config", "diff.external", "driver")
    machine.git("config", "diff.own.textconv", "driver")
    machine.write(".gitattributes", "*.py diff=own\n")
    machine.write("test_huge.py", "assert True\n" * 100_000)
    (machine.repo / "test_link.py").symlink_to(PATH)
    machine.write(PATH, SKIPPED)
    assert weakened(machine) == [(PATH, 5, "skip")]
    assert not (machine.root / "ran").exists()


def test_the_handback_shows_it(machine):
    folder = tickets.start(machine)
    tickets.commit(machine, folder, PATH, SKIPPED)
    said = machine.builder("ticket", "handback", "--check", cwd=folder, code=1).stdout
    assert f"Weakened tests: {PATH}:5: new skip" in said


def stop(agent, **fields):
    """What the agent is told, and what the person is told."""
    answer = agent.hook("stop", fields)
    return answer.get("reason", ""), answer.get("systemMessage", "")


@pytest.fixture
def agent(machine, session):
    machine.program("pytest", "echo '2 passed in 0.01s'")
    return session("claude")


def edit(agent, text, path=PATH, *, is_proved=True):
    agent.write(agent.machine.repo / path)
    agent.machine.write(path, text)
    agent.finish()
    if is_proved:
        agent.machine.builder("prove", "--", "pytest")


def test_the_agent_is_told_once_though_its_tests_pass(machine, agent):
    agent.say("Make it pass.")
    edit(agent, SKIPPED)
    commit(machine)
    told, _ = stop(agent)
    assert f"{PATH}:5: new skip" in told and "repeat your whole answer" in told
    told, notice = stop(agent, stop_hook_active=True)
    assert not told and f"{PATH}:5" in notice
    agent.say("Go on.")
    edit(agent, "import os\n" + SKIPPED)
    assert stop(agent) == ("", "")
    assert weakened(machine) == [(PATH, 6, "skip")]


def test_a_skip_that_answers_the_nudge_is_news_and_a_reason_settles_it(machine, agent):
    agent.say("Change it.")
    edit(agent, "A = 1\n", "cart.py", is_proved=False)
    assert "no fresh proof" in stop(agent)[0]
    edit(agent, SKIPPED)
    assert "new skip" in stop(agent, stop_hook_active=True)[0]
    machine.builder("decide", "Skip one in test_cart.py", "--why", "the rate is not settled")
    assert stop(agent, stop_hook_active=True) == ("", "")


def test_one_nudge_has_both_kinds_of_news(agent):
    agent.say("Change it.")
    edit(agent, SKIPPED, is_proved=False)
    told, _ = stop(agent)
    assert "no fresh proof" in told and "new skip" in told
    assert told.count("repeat your whole answer") == 1


def test_what_the_file_held_before_the_turn_is_not_the_agents(machine, agent):
    machine.write(PATH, SKIPPED)
    agent.say("Change it.")
    edit(agent, SKIPPED.replace("total(2) == 4", "True"))
    told, _ = stop(agent)
    assert f"{PATH}:2: assertion that cannot fail" in told and "new skip" not in told


def test_what_a_pull_brings_is_not_the_agents(machine, agent):
    machine.git("switch", "-qc", "theirs")
    machine.write(PATH, SKIPPED)
    machine.git("commit", "-qam", "test: skip", "--date", "2020-01-01T00:00:00")
    machine.git("switch", "-q", "main")
    agent.say("Pull, then change it.")
    machine.git("merge", "-q", "theirs")
    edit(agent, "import os\n" + SKIPPED)
    commit(machine)
    assert stop(agent) == ("", "")
