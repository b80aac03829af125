"""The stop gate, and proof from a check that the agent runs by itself."""

import json

import pytest

from builder_core.harness import registry
from support.machine import HARNESSES, commit

CHECK = "make test"


@pytest.fixture
def agent(machine, session):
    machine.write("builder.json", json.dumps({"checks": {"test": CHECK}}))
    machine.write("Makefile", "test:\n\t@true\n")
    machine.write("old.py", "A = 0\n")
    return session("claude")


def nudge(agent, **fields):
    answer = agent.hook("stop", fields)
    return answer.get("reason") or answer.get("followup_message") or answer.get("block")


@pytest.mark.parametrize("harness", HARNESSES)
def test_one_nudge_then_the_turn_ends(machine, session, agent, harness):
    agent = session(harness)
    agent.say("Change it.")
    machine.write("a.py", "A = 1\n")
    told = nudge(agent)
    is_on_path = hasattr(registry.adapter(harness), "extend_path")
    typed = (
        "builder" if is_on_path else f"'{machine.home}/.local/share/builder/bin/{harness}/builder'"
    )
    assert "test: never run" in told and told.split("`")[1] == f"{typed} prove"
    is_message = agent.facts.get("nudge_is_a_message")
    if is_message:
        agent.say(told)
    second = agent.hook("stop", {"loop_count": 1})
    assert "decision" not in second and not second.get("block")
    assert second == {} if is_message else "not proved" in json.dumps(second)
    assert agent.hook("stop", {}) == {}


def test_with_no_named_check_any_fresh_pass_serves(machine, session):
    agent = session()
    agent.say("Change it.")
    machine.write("a.py", "")
    assert "prove -- COMMAND" in nudge(agent)
    machine.builder("prove", "--", "true")
    assert agent.hook("stop", {"stop_hook_active": True}) == {}


@pytest.mark.parametrize("is_old", [False, True])
def test_the_nudge_names_the_last_test_that_can_fail(machine, agent, is_old):
    machine.builder("prove")
    machine.builder("prove", "--", "make test || true")
    if is_old:
        machine.sql("UPDATE records SET data = json_remove(data, '$.kinds', '$.checks_nothing')")
    agent.say("Change it.")
    machine.write("a.py", "")
    assert f"The last test that passed in this repository is `{CHECK}`." in nudge(agent)


def nothing(machine):
    pass


def prose(machine):
    for name in ("README.md", "docs/guide.rst", "LICENSE", "__pycache__/a.pyc", "out.log"):
        machine.write(name, "Words.")
    machine.git("worktree", "add", "-q", ".trees/other")


def undone(machine):
    machine.write("old.py", "A = 5\n")
    machine.write("old.py", "A = 0\n")


def switched(machine):
    machine.git("stash", "-qu")
    machine.git("switch", "-q", "ahead")


def proved(machine):
    machine.write("a.py", "")
    machine.builder("prove")


def edited_again(machine):
    machine.write("old.py", "A = 1\n")


def edited_and_committed(machine):
    edited_again(machine)
    commit(machine)


def edited_after_proof(machine):
    proved(machine)
    edited_again(machine)


def deleted(machine):
    (machine.repo / "tracked.py").unlink()


def requirements(machine):
    machine.write("requirements-dev.txt", "pytest")


QUIET = [nothing, prose, undone, commit, switched, proved]
LOUD = [edited_again, edited_and_committed, edited_after_proof, deleted, requirements]


@pytest.mark.parametrize("turn", QUIET + LOUD)
def test_only_code_that_this_turn_changed_needs_proof(machine, agent, turn):
    for name in ("tracked.py", "ahead.py"):
        machine.git("switch", "-qC", "ahead" if name == "ahead.py" else "main")
        machine.git("add", machine.write(name, ""))
        machine.git("commit", "-qm", "chore: add")
    machine.git("switch", "-q", "main")
    agent.say("Go.")
    turn(machine)
    assert bool(nudge(agent)) == (turn in LOUD)
    assert machine.failures() == []


def test_the_first_commit_of_a_repository_counts(machine, agent):
    machine.git("checkout", "-q", "--orphan", "new")
    agent.say("Go.")
    edited_and_committed(machine)
    assert nudge(agent)


def test_background_work_defers_the_nudge(machine, agent):
    agent.say("Go.")
    edited_again(machine)
    assert not nudge(agent, background_tasks=[{"status": "running"}])
    agent.say("<task-notification>done</task-notification>")
    assert nudge(agent)


def test_an_interrupted_turn_is_not_charged_to_the_next(machine, session, agent):
    cursor = session("cursor")
    for each in (agent, cursor):
        each.say("Go.")
    edited_again(machine)
    assert not nudge(cursor, status="aborted")
    agent.say("What does it do?")
    assert not nudge(agent)


def test_the_gate_is_silent_with_no_prompt_no_repository_or_a_broken_ledger(machine, agent):
    assert agent.hook("stop", {}) == {}
    assert agent.hook("prompt", {"cwd": str(machine.home), "prompt": "Go."}) == {}
    assert agent.hook("stop", {"cwd": str(machine.home)}) == {}
    agent.say("Go.")
    edited_again(machine)
    machine.write(machine.ledger, "rubbish " * 100)
    assert list(agent.hook("stop", {})) == ["systemMessage"]


def ran(machine, agent, command, during=nothing, **fields):
    agent.shell(command)
    during(machine)
    agent.finish(**(fields or {"tool_response": {"stdout": "3 passed"}}))
    return machine.run(machine.launcher, "prove", "--check").returncode == 0


@pytest.mark.parametrize(
    "command",
    [CHECK, "make  'test' 2>&1", "cd . && make test", "cd ../repo; make test > /dev/null"],
)
def test_a_direct_run_of_a_named_check_is_a_receipt(machine, agent, command):
    assert ran(machine, agent, command)
    assert machine.json("prove", "--check")["checks"][0]["tail"] == "3 passed"
    assert not ran(machine, agent, command, hook_event_name="PostToolUseFailure")


@pytest.mark.parametrize(
    "command",
    [
        "make test || true",
        "make test | tail",
        "make test; echo ok",
        "make test &",
        "! make test",
        "echo make test",
        "make test -n",
        "SKIP=1 make test",
        "cd .. && make test",
        "make test && git stash",
        "make test 'open",
    ],
)
def test_a_run_that_can_hide_a_failure_is_no_receipt(machine, agent, command):
    assert not ran(machine, agent, command) and machine.failures() == []


def test_a_background_run_or_a_tree_that_moved_is_no_receipt(machine, agent):
    assert not ran(machine, agent, CHECK, tool_response={"stdout": "", "backgroundTaskId": "b"})
    assert not ran(machine, agent, CHECK, during=edited_again)


@pytest.mark.parametrize(
    ("code", "folder", "counts"),
    [(0, "repo", True), (2, "repo", False), (0, "home", False), (None, "repo", False)],
)
def test_each_harness_shows_a_pass_in_its_own_way(machine, session, agent, code, folder, counts):
    codex = session("codex")
    codex.shell(CHECK)
    item = {"type": "CommandExecution", "id": codex.last_call["tool_use_id"], "exit_code": code}
    row = json.dumps({"payload": {"item": {**item, "cwd": (machine.root / folder).as_uri()}}})
    codex.finish(transcript_path=str(machine.write(machine.root / "rollout", f"{row}\n{row[:-9]}")))
    assert (machine.run(machine.launcher, "prove", "--check").returncode == 0) == counts
    edited_again(machine)
    result = json.dumps({"output": "", "exitCode": code})
    assert ran(machine, session("cursor"), CHECK, tool_output=result) == (code == 0)
