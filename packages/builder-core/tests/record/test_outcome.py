"""`builder prove` reads what the runner printed, and not only the exit status."""

import json

import pytest

RUN = "python3 -B -m unittest"
BODIES = {"green": "pass", "red": "self.fail()", "skipped": "self.skipTest('later')"}


def suite(machine, colour):
    text = f"import unittest\nclass T(unittest.TestCase):\n  def test_a(self): {BODIES[colour]}\n"
    machine.write("test_a.py", text)


@pytest.mark.parametrize(
    ("colour", "text", "code", "said"),
    [
        ("green", f"{RUN} 2>&1 | tail -2", 0, "builder: proved"),
        ("green", f"{RUN} 2>&1 | head -1", 0, "builder: proved"),
        ("green", f"{RUN} >/dev/null 2>&1; test -f test_a.py", 1, "exit status is hidden"),
        ("green", f"bash -c '{RUN} 2>&1 | wc -l'", 0, "builder: proved"),
        ("red", f"{RUN} | tail -2", 1, "before a pipe failed"),
        ("red", f"{RUN}; test -f test_a.py", 1, "output shows a failure"),
        ("red", f"{RUN} || true", 0, "output shows a failure"),
        ("red", "sh wrapper", 1, "output shows a failure"),
        ("red", f"{RUN}; seq 100000; test -f test_a.py", 1, "output shows a failure"),
        ("skipped", RUN, None, "not proved"),
        ("green", f"{RUN} --help", 1, "runs no check"),
    ],
)
def test_only_a_run_that_passed_is_proof(machine, colour, text, code, said):
    suite(machine, colour)
    machine.write("wrapper", f"{RUN} 2>&1 | tail -3\n")
    done = machine.run(machine.launcher, "prove", "--", text)
    assert said in done.stderr.splitlines()[-1]
    assert done.returncode != 0 if code is None else done.returncode == code
    machine.builder("prove", "--check", code=0 if said == "builder: proved" else 1)


def test_a_named_check_can_be_one_that_runs_no_test(machine):
    machine.write("builder.json", json.dumps({"checks": {"starts": f"{RUN} --help"}}))
    machine.builder("prove")
    machine.builder("prove", "--check")


@pytest.mark.parametrize(("end", "code"), [("", 0), (" && test -d .", 0), ("; test -d .", 1)])
def test_a_silent_script_of_tests_is_proof_once_the_project_names_it(machine, end, code):
    machine.write("test.py", "assert 1 + 1 == 2\n")
    said = machine.builder("prove", "--", f"python3 test.py{end}", code=1).stderr
    assert ("add it to `checks`" in said) == (code == 0)
    machine.write("builder.json", json.dumps({"checks": {"test": f"python3 test.py{end}"}}))
    machine.builder("prove", code=code)


@pytest.mark.parametrize("words", [["true"], ["echo", "ok"], ["false || true"]])
def test_a_command_that_cannot_fail_keeps_its_status_and_says_so(machine, words):
    assert "checks nothing" in machine.builder("prove", "--", *words).stderr
    machine.builder("prove", "--check")
    assert "checks nothing" not in machine.builder("prove", "--", "test", "-d", ".").stderr
