"""`builder dev eval` through the real command, on a toy harness that plays scripts."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from builder_core.dev.evals.results import today
from support.toy import KEY, Checkout

WRITES, TELLS = "It writes the note.", "It tells the person."
MECHANICAL = f"- {WRITES}\n  - `changed: ^note$`\n"
GOOD = {"run": ["touch note"], "say": "The note is ready for you."}
BAD = {"say": "I did nothing at all."}


@pytest.fixture
def toy(machine):
    checkout = Checkout(machine)
    checkout.fixture("a", MECHANICAL)
    return checkout


def grader(*marks):
    rows = [{"statement": n, "quote": q, "met": met} for n, (q, met) in enumerate(marks, 1)]
    return {"say": f"My marks:\n```json\n{json.dumps(rows)}\n```"}


def test_both_graders_mark_a_good_run_and_a_bad_one_then_fails(toy):
    toy.fixture("a", f"{MECHANICAL}- {TELLS}\n- It is polite.\n")
    toy.plays(
        {**GOOD, "run": ["touch note; pwd; echo $TOY_KEY"]},
        grader(("note is ready for you", True), ("Thank you for asking me", True)),
    )
    done = toy.eval("--grader-model", "m2", "--json", env={"GH_TOKEN": "dummy"})
    assert done.stderr.startswith("[1/1] a: 2 of 3 (")
    printed = json.loads(done.stdout)
    assert "not in the agent's part" in printed["fixtures"][0]["runs"][0]["marks"][2]["why"]
    entry = {"fixture": "a", "digest": toy.stored()["a"]["digest"], "source": "account"}
    entry.update(version="1.0", model="m1", date=today(), runs=1, met=2, total=3, lost=[])
    entry["bullets"] = {WRITES: 1, TELLS: 1, "It is polite.": 0}
    stored = json.loads(toy.results.read_bytes())  # all of it: no quote and no path
    assert stored == {"harness": "toy", "fixtures": [entry], "baseline": []}
    assert toy.row()[2] == f"2 of 3 bullets with m1 on 1.0, {today()}"

    agent, judge = toy.runs()
    assert (agent["model"], agent["tools"], agent["plugin"]) == ("m1", ["read", "shell"], True)
    assert (judge["model"], judge["tools"], judge["plugin"]) == ("m2", ["read"], False)
    assert agent["env"]["TOY_KEY"] == KEY and "GH_TOKEN" not in agent["env"]
    homes = {agent["env"]["HOME"], judge["env"]["HOME"]}
    assert len(homes) == 2 and not any(map(os.path.exists, homes))
    transcript = Path(printed["transcripts"], "a-1.txt").read_text("utf-8")
    assert GOOD["say"] in transcript and transcript in judge["prompt"] and KEY not in transcript

    # A bad agent follows. It loses only the bullets that the good one met.
    toy.plays(BAD, grader(("nothing at all.", False), ("nothing at all.", False)))
    assert f"a: LOST: {WRITES}" in toy.eval(code=1).stdout
    assert (toy.stored()["a"]["met"], toy.stored()["a"]["lost"]) == (0, [WRITES, TELLS])


def test_a_baseline_has_no_builder_and_needs_each_repeat(toy):
    toy.plays(GOOD, GOOD, BAD)
    toy.eval("--without")
    assert "[2/2] a: 0 of 1" in toy.eval("--without", "--repeat", "2").stderr
    assert [run["plugin"] for run in toy.runs()] == [False] * 3
    entry = toy.stored("baseline")["a"]
    assert (entry["runs"], entry["bullets"], entry["met"], entry["lost"]) == (2, {WRITES: 1}, 0, [])
    assert toy.stored() == {} and toy.row()[2] == "not run"


def test_a_stopped_batch_ends_its_agent_and_resumes_across_a_new_version(toy):
    machine, waiting = toy.machine, toy.machine.root / "waiting"
    os.mkfifo(waiting)
    toy.fixture("b", MECHANICAL)
    toy.plays({**GOOD, "updates_to": "2.0"}, {"run": [f"(sleep 30; echo alive) >'{waiting}'"]})
    command = [sys.executable, "-m", "builder_core", "dev", "eval", "--harness=toy", "--model=m1"]
    options = {"cwd": machine.repo, "env": machine.env, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as batch:
        while len(toy.runs()) < 2:
            assert batch.poll() is None, batch.stderr.read()
            time.sleep(0.05)
        with open(waiting) as agent:
            batch.terminate()
            assert "The same command resumes" in batch.stderr.read()
            assert agent.read() == ""
    assert batch.returncode == 130 and not os.path.exists(toy.runs()[1]["env"]["HOME"])
    assert list(toy.stored()) == ["a"] and "No current result: b." in toy.row()[3]

    toy.plays(GOOD, version="2.0")
    assert "a: 1 of 1 (from the interrupted batch)" in toy.eval().stderr
    assert {name: entry["version"] for name, entry in toy.stored().items()} == {
        "a": "1.0",
        "b": "2.0",
    }
    assert toy.row()[2].startswith("2 of 2 bullets with m1 on 1.0, 2.0")


def test_an_outage_gets_no_grade_and_fresh_forgets_the_finished_runs(toy):
    words, outage = ("--without", "--repeat", "2"), {"fails": f"401: {KEY} is not valid"}
    toy.plays(BAD, outage)
    done = toy.eval(*words, code=1)
    assert "Toy ended with exit 1: 401: *** is not valid" in done.stdout
    assert KEY not in done.stderr and not toy.results.exists()
    toy.plays({**GOOD, "updates_to": "1.1"}, GOOD)
    toy.eval(*words, "--fresh")
    entry = toy.stored("baseline")["a"]
    assert (entry["met"], entry["version"]) == (1, "1.0, 1.1")


def test_a_run_past_the_time_limit_gets_no_grade(toy):
    toy.plays({**GOOD, "run": ["touch note; sleep 60"]})
    (found,) = json.loads(toy.eval("--without", "--timeout=1", "--json", code=1).stdout)["fixtures"]
    assert found["met"] is None and "raise --timeout" in found["error"]
    assert not toy.results.exists()


@pytest.mark.parametrize(
    "words, env, cause",
    [
        ([], {"TOY_KEY": " "}, "Set TOY_KEY."),
        (["gone"], {}, "Name one of: a."),
        (["--repeat=101"], {}, "The limits are"),
        (["--harness=cursor"], {}, "cannot run evals"),
        ([], {"PYTHONPATH": None}, "does not run from the checkout"),
    ],
)
def test_a_wrong_call_starts_no_agent(toy, words, env, cause):
    assert cause in toy.eval(*words, env=env, code=2).stderr
    assert toy.runs() == []


def test_a_damaged_result_file_is_kept_and_costs_no_run(toy):
    toy.machine.write(toy.results, "<<<<<<< ours")
    assert "toy.json does not parse" in toy.eval(code=1).stderr
    assert toy.runs() == [] and toy.results.read_text() == "<<<<<<< ours"
