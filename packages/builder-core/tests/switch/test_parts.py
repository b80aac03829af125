"""`builder off PART` and `builder on PART`."""

import json

import pytest

from builder_core.switch.state import PARTS

PUSH = "git push origin main"


def is_nudged(machine, agent):
    agent.say("Change it.")
    machine.write(f"a{len(list(machine.repo.iterdir()))}.py", "A = 1\n")
    return "no fresh proof" in json.dumps(agent.hook("stop", {}))


@pytest.mark.parametrize("part", ["guard", "stop-gate"])
def test_only_that_part_stops(machine, session, part):
    agent = session("claude")
    machine.builder("off", part.upper())
    assert agent.passes(PUSH) == (part == "guard")
    assert (machine.hook("pre-tool", stdin="{broken") == "") == (part == "guard")
    assert is_nudged(machine, agent) == (part != "stop-gate")
    machine.builder("on", part)
    assert not agent.passes(PUSH) and is_nudged(machine, agent)


def test_each_switch_has_its_scope_and_doctor_names_it(machine):
    other = machine.new_repo("other")
    machine.builder("off", "soul")
    machine.builder("off", "setup", "--everywhere")
    report = machine.json("doctor", code=1)
    assert (report["off"], report["parts_off"]) == (None, ["setup", "soul"])
    assert machine.json("doctor", code=1, cwd=other)["parts_off"] == ["setup"]
    assert "`builder on soul`" in machine.builder("doctor", code=1).stdout
    assert "`builder on setup --everywhere`" in machine.builder("on", "setup", code=1).stdout
    assert "soul is off" in machine.builder("on").stdout
    machine.builder("off")
    assert "builder is off" in machine.builder("on", "soul", code=1).stdout
    assert "stop-gate" in machine.builder("off", "gate", code=2).stderr


def test_the_agent_needs_a_yes_to_turn_a_part_off(session):
    assert not session().passes("builder off guard")
    assert session().passes("builder on guard")


def test_the_release_stays_on_when_each_part_is_off(machine, released):
    for part in PARTS:
        machine.builder("off", part)
        machine.builder("off", part, "--everywhere")
    call = json.dumps({"tool_name": "Bash", "tool_input": {"command": "npm publish"}})
    assert "builder holds" in released("hook", "pre-tool", "--harness", "claude", stdin=call)
    assert list(machine.state.glob("off/*")) == []  # its bootstrap script reads each of these
