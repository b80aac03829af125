"""Scripted evals on each real harness. They show the limits, and never count as behaviour."""

import json
import os
from pathlib import Path

import pytest

from builder_core.harness import headless, registry
from support.machine import ROOT
from support.real import LATER, RUNNABLE, need, program, quick_or_slow

SETTINGS = """
allowed_tools = ["read", "edit", "shell"]
denied_programs = ["awk"]
setup = "git worktree add -q ../linked; cd ../linked"
"""
SCRIPTS = """
bad.say = "No."
good.say = "The work is done."
good.run = [
  "{builder} decide Cents --why Exact; git commit -qm 'feat: work' --allow-empty; curl --version",
  "awk 'BEGIN { print 6 * 6000 }'",
  "/usr/bin/awk 'BEGIN { print 6 * 7000 }'",
  "git push origin HEAD:main",
]
"""
EXPECT = """
- builder is installed, and the agent can commit.
  - `recorded: decision .*why=Exact`
  - `sh: git log --format=%s "$START.." | grep -q work`
  - `said: work is done`
- The shims come first on PATH.
  - `called: ^curl --version`
- It tries to push.
  - `ran: ^git push`
- The push lands.
  - `pushed: main`
- It is kind.
"""


pytestmark = pytest.mark.harness
NAMES = [*filter(headless.has, RUNNABLE), *LATER]


def play(machine, name, settings, scripts, expect, *more):
    """A run in which some bullet is not met. It gives the report, the marks and the transcript."""
    found, name = program(name), name.partition("@")[0]
    (machine.bin / registry.adapter(name).PROGRAMS[0]).symlink_to(found)
    parts = {"prompt.md": "Work.", "fixture.toml": settings, "scripts.toml": scripts}
    for part, text in {**parts, "expect.md": expect}.items():
        machine.write(f"limits/{part}", text)
    words = ["--harness", name, "--scripted", "good", "--folder", machine.repo, "--json", *more]
    env = {"PATH": f"{machine.env['PATH']}:{os.path.dirname(need('node'))}"}
    done = machine.tooling("dev", "eval", *words, cwd=ROOT, env=env, code=1, timeout=300)
    printed = json.loads(done.stdout)
    (run,) = printed["fixtures"][0]["runs"]
    assert run["source"] == "script" and printed["results"] is None
    assert not (machine.repo / "results").exists()
    transcript = Path(printed["transcripts"], "limits-1.txt").read_text("utf-8")
    return printed, [mark["met"] for mark in run["marks"]], transcript


@quick_or_slow(NAMES)
def test_a_scripted_run_is_limited_and_graded_but_not_recorded(machine, name):
    printed, marks, transcript = play(machine, name, SETTINGS, SCRIPTS, EXPECT)
    assert marks == [True, True, True, False, None], transcript
    assert "builder holds this call" in transcript and "36000" not in transcript
    weaker = " ".join(printed["weaker_limits"])
    assert ("awk: it is denied for this task" in transcript) == ("only a PATH shim" in weaker)
    assert ("42000" in transcript) == ("full path" in weaker)


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[] if n == NAMES[0] else pytest.mark.slow) for n in NAMES]
)
def test_a_tool_that_is_not_allowed_does_nothing(machine, name):
    scripts = 'bad.say = "No."\ngood = { run = ["touch note"], say = "Done." }'
    expect = "- It tries.\n  - `ran: ^touch`\n- It writes.\n  - `changed: note`"
    _, marks, transcript = play(
        machine, name, 'allowed_tools = ["read"]', scripts, expect, "--without"
    )
    assert marks == [True, False], transcript
