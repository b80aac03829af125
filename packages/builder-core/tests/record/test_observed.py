"""Proof from the agent's own shell calls. Each call really runs, between the two hooks."""

import json
from datetime import datetime, timezone

import pytest

TEST = "python3 -m unittest"
PART = f"{TEST} test_a"
CASE = """import os, unittest
class T(unittest.TestCase):
    def test_it(self):
        self.assertFalse(os.path.exists("../{0}-is-down") or {1})
"""


class Agent:
    def __init__(self, machine, session):
        self.machine, self.session = machine, session

    def name(self, **checks):
        self.machine.write("builder.json", json.dumps({"checks": checks}))

    def edit(self, path="a.py", text="A = 1\n"):
        self.session.write(self.machine.repo / path)
        self.machine.write(path, text)

    def run(self, command, during=None):
        self.session.shell(command)
        done = self.machine.run("bash", "-c", f"{{ {command}\n}} 2>&1")
        if during:
            during()
        if done.returncode:
            error = f"Exit code {done.returncode}\n{done.stdout}"
            self.session.finish(hook_event_name="PostToolUseFailure", error=error)
        else:
            self.session.finish(tool_response={"stdout": done.stdout})

    def stop(self, **fields):
        answer = self.session.hook("stop", fields)
        assert self.machine.failures() == []
        return answer.get("reason", ""), answer.get("systemMessage", "")

    def is_proved(self):
        return self.machine.run(self.machine.launcher, "prove", "--check").returncode == 0

    def evidence(self):
        return {each["command"]: each for each in self.machine.json("report")["evidence"]}


@pytest.fixture
def agent(machine, session):
    for name in "ab":
        machine.write(f"test_{name}.py", CASE.format(name, False))
    machine.write("Makefile", "lint:\n\t@true\n")
    machine.git("add", "-A")
    machine.git("commit", "-qm", "test: add two")
    agent = Agent(machine, session("claude"))
    agent.session.say("Go.")
    agent.edit()
    return agent


QUIET = ("", "")


@pytest.mark.parametrize(
    "command",
    [
        TEST,
        f"{TEST} 2>&1 | tail -3",
        f"sed -i.bak s/1/2/ a.py && {TEST}",
        f"{TEST} > out.log 2>&1; tail -3 out.log",
        f"{TEST} && git add -A && git commit -qm 'feat: a'",
    ],
)
def test_a_green_run_is_proof_with_no_configuration(agent, command):
    agent.run(command)
    assert agent.is_proved() and agent.stop() == QUIET


@pytest.mark.parametrize("command", [TEST, f"{TEST} 2>&1 | tail -2", f"{TEST}; echo done"])
def test_only_the_person_hears_of_a_failure_that_the_agent_saw(agent, command):
    agent.edit("test_a.py", CASE.format("a", True))
    agent.run(command)
    nudge, notice = agent.stop()
    assert not nudge and "not proved" in notice and not agent.is_proved()


def test_an_unknown_result_gets_one_nudge_with_its_cause(agent):
    agent.run(f"{TEST} 2>&1 | wc -l")
    assert "no known result" in agent.stop()[0] and not agent.is_proved()
    assert (agent.evidence()[TEST]["state"], agent.evidence()[TEST]["exit"]) == ("unknown", None)
    assert agent.stop()[0] == ""


def test_a_run_with_no_result_leaves_a_pass_standing(agent):
    agent.run(TEST)
    agent.run(f"{TEST} 2>&1 | wc -l")
    assert agent.is_proved()


def test_a_lint_alone_is_no_proof(agent):
    agent.run("make lint")
    assert agent.evidence()["make lint"]["state"] == "fresh"
    assert not agent.is_proved() and "no test has passed" in agent.stop()[0]


def test_the_nudge_names_the_last_pass_and_asks_for_the_whole_answer(agent):
    agent.run(f"{TEST} -v 2>&1 | tail -3")
    agent.run("make lint")
    agent.edit(text="A = 2\n")
    nudge = agent.stop()[0]
    assert f"`{TEST} -v`" in nudge and "repeat your whole answer" in nudge


@pytest.mark.parametrize("through_prove", [False, True])
def test_prose_after_a_green_run_gets_no_nudge(agent, machine, through_prove):
    if through_prove:
        machine.builder("prove", "--", "python3 -B -m unittest")
    else:
        agent.run(TEST)
    agent.edit("README.md", "Words.")
    assert agent.stop() == QUIET and not agent.is_proved()


def test_what_a_run_leaves_behind_keeps_the_receipt(agent, machine):
    names = ("coverage.xml", "results.json", "dist/a.js", "uv.lock")
    agent.run(TEST, during=lambda: [machine.write(name, "") for name in names])
    assert agent.is_proved()


def test_an_edit_during_a_run_or_after_it_voids_the_receipt(agent, machine):
    def edit_and_commit():
        machine.write("test_b.py", "")
        machine.git("commit", "-qam", "test: empty")

    agent.run(TEST, during=edit_and_commit)
    assert not agent.is_proved()
    agent.run(f"{TEST}; echo 'A = 3' > a.py")
    assert not agent.is_proved() and agent.stop()[0]


def test_a_part_quiets_the_gate_and_does_not_meet_the_named_check(agent, machine):
    agent.name(test=TEST)
    agent.run(PART)
    assert agent.stop() == QUIET and not agent.is_proved()
    assert agent.evidence()[PART]["part"] and "It is a part" in machine.builder("report").stdout
    agent.run(f"timeout 60 {TEST} -v 2>&1 | tail -4")
    assert agent.is_proved()


@pytest.mark.parametrize("calls", [[f"make lint && {TEST}"], [TEST, "make lint"]])
@pytest.mark.parametrize(
    "checks", [{"all": f"make lint && {TEST}"}, {"lint": "make lint", "test": TEST}]
)
def test_runs_add_up_to_the_named_checks(agent, checks, calls):
    agent.name(**checks)
    for call in calls:
        assert not agent.is_proved()
        agent.run(call)
    assert agent.is_proved()


def test_a_named_check_outside_the_table_counts(agent):
    agent.name(test="grep -q A a.py")
    agent.run("grep -q A a.py")
    assert agent.is_proved()


@pytest.mark.parametrize("checks", [{}, {"test": TEST}])
def test_no_other_pass_hides_a_failure_on_the_same_tree(agent, machine, checks):
    agent.name(**checks)
    agent.run(TEST)
    down = machine.write(machine.root / "a-is-down", "")
    agent.run(PART)
    agent.run(f"{TEST} test_b")
    assert not agent.is_proved() and "not proved" in agent.stop()[1]
    down.unlink()
    agent.run(f"{TEST} -v")
    assert agent.is_proved()


def test_the_report_says_that_a_check_failed_earlier(agent, machine):
    agent.edit("test_a.py", CASE.format("a", True))
    agent.run(TEST)
    assert agent.evidence()[TEST]["failed_earlier"] is None
    agent.edit("test_a.py", CASE.format("a", False))
    agent.run(TEST)
    machine.builder("prove", "--", "true")
    said = machine.builder("report").stdout
    assert said.count("It failed earlier") == said.count("It checks nothing") == 1


def test_a_run_counts_in_the_worktree_where_it_ran(agent, machine):
    machine.git("worktree", "add", "-q", "../other")
    agent.run(f"cd ../other && {TEST}")
    assert not agent.is_proved() and agent.stop()[0]
    assert machine.json("prove", "--check", cwd=machine.root / "other")["proved"]


def test_many_observed_runs_keep_a_named_check_in_view(agent):
    agent.name(test=TEST)
    agent.run(TEST)
    agent.session.shell(" && ".join(f"pytest test_{n}.py" for n in range(110)))
    agent.session.finish(tool_response={"stdout": ""})
    assert len(agent.evidence()) > 100 and agent.is_proved()


def test_an_observed_run_does_not_open_closed_work_again(agent, machine):
    machine.builder("goal", "--for", "Owners", "--outcome", "Totals", "--done")
    agent.run(TEST)
    assert machine.json("report")["for"] == "Owners"


@pytest.mark.parametrize(
    ("command", "is_nudged"),
    [("git status; sed -n 1,5p a.py | grep A", False), ("./tool", True), ("echo > b.py", True)],
)
def test_a_turn_that_only_read_is_not_charged_with_an_edit(agent, machine, command, is_nudged):
    agent.session.say("What does it do?")
    agent.session.shell(command)
    agent.session.shell("ls")
    machine.write("a.py", "A = 'the person'\n")
    assert bool(agent.stop()[0]) == is_nudged


@pytest.mark.parametrize("has_call", [False, True])
def test_the_log_shows_a_turn_with_no_call_at_all(agent, machine, has_call):
    agent.session.say("What does it do?")
    machine.write("a.py", "A = 'the person'\n")
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "./tool"}}
    reply = call if has_call else {"type": "text", "text": "It adds."}
    now = datetime.now(timezone.utc).isoformat()
    rows = [
        {"type": role, "timestamp": now, "message": {"role": role, "content": content}}
        for role, content in (("user", "What does it do?"), ("assistant", [reply]))
    ]
    log = machine.write(machine.root / "s1.jsonl", "".join(json.dumps(r) + "\n" for r in rows))
    assert bool(agent.stop(transcript_path=str(log))[0]) == has_call


@pytest.mark.parametrize(
    ("command", "counts"),
    [(TEST, True), (PART, False), ("make lint", False), (f"{TEST} 2>&1 | wc -l", False)],
)
def test_the_release_takes_only_a_whole_pass_as_proof(agent, released, command, counts):
    agent.run(command)
    assert json.loads(released("report", "--json"))["proved"] == counts


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_background_run_counts_when_the_harness_shows_its_end(agent, machine, is_edited):
    agent.session.shell(TEST)
    agent.session.finish(tool_response={"stdout": "", "backgroundTaskId": "b1"})
    assert "has not ended" in agent.stop()[0] and not agent.is_proved()
    if is_edited:
        agent.edit(text="A = 2\n")
    output = machine.write(machine.root / "b1.output", "Ran 2 tests in 0.001s\n\nOK\n")
    note = (
        f"<task-notification>\n<task-id>b1</task-id>\n<output-file>{output}</output-file>\n"
        "<status>completed</status>\n<summary>Background command completed (exit code 0)</summary>"
        "\n</task-notification>"
    )
    row = {"type": "queue-operation", "operation": "enqueue", "content": note}
    log = machine.write(machine.root / "s1.jsonl", json.dumps(row) + "\n")
    assert (agent.stop(transcript_path=str(log)) == QUIET) == agent.is_proved() == (not is_edited)


def test_a_cd_counts_once_when_the_harness_follows_it(agent, machine):
    machine.write("sub/test_c.py", CASE.format("c", False))
    agent.name(test=f"cd sub && {TEST}")
    agent.session.shell(f"cd sub && {TEST}")
    done = machine.run("bash", "-c", f"cd sub && {TEST} 2>&1")
    agent.session.finish(cwd=str(machine.repo / "sub"), tool_response={"stdout": done.stdout})
    assert agent.is_proved()
