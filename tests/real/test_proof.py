"""Observed proof: real pytest, in the shell of each real harness, with no config."""

import json
import sys
from pathlib import Path

import pytest

from builder_core.harness.runner import Call, Say, Shell
from support.real import RUNNABLE, quick_or_slow

pytestmark = pytest.mark.harness

PYTEST = f"{Path(sys.executable).with_name('pytest')} -q 2>&1 | tail -3"
TEST = "from price import CENTS\n\n\ndef test_price():\n    assert CENTS > 0\n"
SLOW_RUN = """import os, time

def pytest_unconfigure():
    time.sleep(0.5)
    open(os.environ["TMPDIR"] + "/ended", "w").close()
"""
#: Each harness's call for a command that goes on after the call.
BACKGROUND = {
    "claude": lambda text: Call("Bash", {"command": text, "run_in_background": True}),
    "codex": lambda text: Call("exec_command", {"cmd": text, "yield_time_ms": 250}),
    "copilot": lambda text: Call("bash", {"command": text, "description": "x", "mode": "async"}),
}


def with_a_test(harness):
    (harness.rig.project / "shop").mkdir()
    (harness.rig.project / "shop/test_price.py").write_text(TEST)
    harness.rig.env["PYTHONDONTWRITEBYTECODE"] = "1"
    return harness


def turn(harness, cents, *calls):
    return outcome(harness, Shell(f"echo 'CENTS = {cents}' > shop/price.py"), *calls)


def outcome(harness, *calls):
    """Whether a turn of these calls got a nudge, and whether the tree is then proved."""
    requests = harness.ask("Set the price.", [*calls, Say("Done.")])
    report = json.loads(harness.rig.builder("report", "--json"))
    return "it has no fresh proof" in requests[-1].text, report["proved"]


@quick_or_slow(RUNNABLE)
def test_a_piped_run_is_proof_only_when_it_is_green(real, name):
    harness, run = with_a_test(real(name)), Shell(f"cd shop && {PYTEST}")
    assert turn(harness, 1, run) == (False, True)
    assert turn(harness, -1, run) == (False, False)
    assert turn(harness, 2) == (True, False)


@quick_or_slow(list(BACKGROUND))
def test_a_run_in_the_background_counts_when_it_ends(real, name):
    harness = with_a_test(real(name))
    (harness.rig.project / "shop/conftest.py").write_text(SLOW_RUN)
    run = BACKGROUND[name](f"cd shop && {PYTEST}")
    wait = Shell('until rm "$TMPDIR/ended" 2>/dev/null; do sleep 0.1; done; sleep 1')
    assert turn(harness, 1, run, wait) == (False, True)
    assert turn(harness, -1, run, wait) == (False, False)
    if name != "codex":  # the others wake an agent that ends its turn to wait
        assert turn(harness, 2, run) == (False, True)


@pytest.mark.slow
def test_a_run_in_codexs_code_mode_counts(real):
    codex = with_a_test(real("codex"))
    config = Path(codex.rig.env["CODEX_HOME"], "config.toml")
    config.write_text(config.read_text().replace("gpt-5.5", "gpt-6.3-astra"))
    for cents in (1, -1):
        steps = (f"echo 'CENTS = {cents}' > price.py", PYTEST)
        calls = ({"cmd": step, "workdir": str(codex.rig.project / "shop")} for step in steps)
        scripts = [Call("exec", f"text(await tools.exec_command({json.dumps(c)}))") for c in calls]
        assert outcome(codex, *scripts) == (False, cents > 0)
