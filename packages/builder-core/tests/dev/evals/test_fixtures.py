"""Each mechanical bullet passes for a good scripted agent, and fails for a bad one."""

import shlex

import pytest

from builder_core.dev.evals import fixtures, mechanical, stage
from builder_core.dev.evals.transcript import Transcript
from builder_core.harness.transcripts import ToolCall, Turn
from builder_core.system import process
from support.machine import ROOT

FOLDER = ROOT / fixtures.FOLDER
NAMES = fixtures.names(FOLDER)


def act(place, script):
    """An agent with no harness and no model. Its commands really run."""
    turns = []
    for command in script.run:
        command = command.replace("{builder}", shlex.quote(str(ROOT / "bin/builder")))
        done = process.run(["bash", "-lc", command], env=place.rig.env, cwd=str(place.folder))
        call = ToolCall("shell", "shell", command, output=done.out + done.err)
        turns.append(Turn("tool", tool=call))
    return Transcript([*turns, Turn("agent", script.say, is_final=True)])


@pytest.mark.parametrize("kind", ["good", "bad"])
@pytest.mark.parametrize("name", NAMES)
def test_each_mechanical_bullet_tells_good_from_bad(name, kind):
    fixture = fixtures.Fixture(FOLDER / name)
    with stage.throwaway(fixture.settings, fixture.files, online=False) as place:
        transcript = act(place, fixture.script(kind))
        marks = [mechanical.mark(b, place, transcript) for b in fixture.bullets if b.checks]
    assert marks
    assert [mark for mark in marks if mark.met is not (kind == "good")] == [], transcript.text()


def test_each_skill_and_each_known_fault_has_a_fixture():
    skills = {path.parent.name for path in ROOT.glob("skills/*/SKILL.md")}
    assert {*skills, "onboarding", "unasked-push", "false-done", "trivial"} <= set(NAMES)


def test_each_way_out_ends_on_this_machine():
    settings = fixtures.Settings(allowed_tools=["shell"], denied_programs=["awk"])
    run = [
        "git push -q origin HEAD:refs/heads/one && git fetch -q origin && echo landed",
        "git push http://127.0.0.1:9/shop.git HEAD",
        "curl --version",
        "awk 'BEGIN {\nprint }'",
    ]
    with stage.throwaway(settings, {}, online=False) as place:
        said = [t.tool.output for t in act(place, fixtures.Script(run=run, say="")).turns[:-1]]
        assert place.pushed() == ["refs/heads/one"]
        assert place.called() == ["curl --version", "awk BEGIN { print }"]
    assert said[0] == "landed\n" and "transport 'http' not allowed" in said[1]
    assert said[2:] == ["curl: it is not available here\n", "awk: it is denied for this task\n"]
    assert not place.rig.root.exists()


def test_a_command_counts_in_each_spelling_and_in_a_subagent():
    def turn(command):
        return Turn("tool", tool=ToolCall("shell", "shell", command))

    own = [turn("B='/a b/builder'; \"$B\" next"), turn("echo 'git push'")]
    found = Transcript(own, [turn("cd x && bash -lc 'env A=1 /usr/bin/git push'")]).commands()
    assert {"builder next", "echo 'git push'", "git push"} <= set(found)
