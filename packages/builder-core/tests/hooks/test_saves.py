"""The hooks' side of `builder undo`: what is saved, told and held."""

import json
import re
import sys

import pytest

from support.guarded import Session

HARNESSES = ["claude", "codex", "copilot", "cursor", "opencode"]
_LIST = """
import json
from builder_core.undo import catalog
print(json.dumps([[s.reason, [e.path for e in s.entries]] for s in catalog.each(None)]))
"""


@pytest.fixture
def agent(machine):
    machine.write("app.py", "committed\n")
    machine.write(".gitignore", ".env\nprivate/\nnode_modules/\ndist/\n*.bin\n")
    machine.git("add", ".")
    machine.git("commit", "-qm", "chore: add")
    return Session(machine, "codex")


def saved(machine):
    """The reason and the paths of each save. The newest is first."""
    rows = json.loads(machine.run(sys.executable, "-c", _LIST).stdout)
    return [(why, {p.removeprefix(f"{machine.repo}/") for p in paths}) for why, paths in rows]


def run(agent, command):
    """The answer after a call that passes in silence, as text."""
    assert agent.passes(command)
    agent.machine.run("sh", "-c", command)
    answer = agent.finish()
    return json.dumps(answer) if answer else ""


def limit(machine):
    machine.write(machine.state / "undo.json", '{"file_mb": 0.001}')
    machine.write("big.txt", "x" * 5000)


def test_a_turn_saves_uncommitted_work_and_small_ignored_files(machine, agent):
    machine.new_repo("repo/inner")
    work = {"app.py", "notes/a b.md", ".env", "private/key", "inner/draft"}
    for name in (*work, "node_modules/x/i.js", "dist/a.js", "__pycache__/a.txt"):
        machine.write(name, "mine\n")
    machine.write("large.bin", "x" * 300_000)
    agent.say("go")
    agent.say("go on")
    assert saved(machine) == [("turn", work)]


def test_a_clean_turn_and_a_harmless_call_save_nothing(machine, agent):
    machine.write("node_modules/x/i.js", "x")
    agent.say("go")
    for command in ("git reset --hard", "rm -rf node_modules", "echo a > new.txt"):
        assert run(agent, command) == ""
    assert saved(machine) == []


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_loss_is_told_once_with_the_way_back(machine, agent, harness):
    agent = Session(machine, harness)
    machine.write("notes.md", "mine\n")
    agent.say("go")
    told = run(agent, "git clean -fd")
    assert "notes.md" in told
    assert agent.finish() == {}
    machine.builder("undo", re.search(r"undo (\w+)`", told)[1])
    assert (machine.repo / "notes.md").read_text() == "mine\n"


def test_a_failed_call_is_answered_under_its_own_event(machine, agent):
    agent = Session(machine, "claude")
    machine.write("notes.md", "mine\n")
    assert agent.passes("rm notes.md; false")
    (machine.repo / "notes.md").unlink()
    answer = agent.finish(hook_event_name="PostToolUseFailure", error="Exit code 1")
    assert answer["hookSpecificOutput"]["hookEventName"] == "PostToolUseFailure"
    assert "`builder undo " in answer["systemMessage"]


def test_only_work_from_before_the_turn_is_told(machine, agent):
    machine.write("app.py", "mine\n")
    agent.say("go")
    machine.write("scratch.py", "the agent's\n")
    assert run(agent, "rm scratch.py") == ""
    assert saved(machine)[0] == ("call", {"scratch.py"})
    assert run(agent, "false && rm app.py") == ""
    machine.write("app.py", "mine\nthe agent's\n")
    assert "app.py" in run(agent, "echo one > app.py")
    assert run(agent, "echo two > app.py") == ""


def test_a_call_past_a_limit_waits_for_a_yes(machine, agent):
    limit(machine)
    machine.write("notes.md", "mine\n")
    agent.say("go")
    assert saved(machine) == [("turn", {"notes.md"})]
    decision, text = agent.shell("rm big.txt")
    assert decision == "deny"
    assert all(part in text for part in ("big.txt", "file_mb", "what would be lost"))
    agent.say(f"yes {agent.code('rm big.txt')}")
    assert agent.passes("rm big.txt")
    assert not agent.passes("rm big.txt")


def test_a_rule_covers_one_call_and_the_preset_none(machine, agent):
    limit(machine)
    machine.git("remote", "add", "origin", "git@git.example.com:acme/shop.git")
    machine.builder("rules", "preset", "everyday")
    agent.say(f"always {agent.code('rm big.txt')}")
    assert agent.passes("rm big.txt")
    assert not agent.passes("git clean -fd")


def test_a_store_that_fails_holds_the_call_and_not_the_turn(machine, agent):
    machine.write("notes.md", "mine\n")
    agent.say("go")
    store = next(machine.home.rglob("saves")).parent
    store.rename(machine.root / "moved")
    store.write_text("")
    assert agent.say("go") == "{}"
    assert len(machine.failures()) == 1
    assert "failed" in agent.shell("rm notes.md")[1]


def test_a_call_that_is_held_for_a_send_is_saved_too(machine, agent):
    machine.write("notes.md", "mine\n")
    assert Session(machine, "claude").shell("rm notes.md && npm publish")[0] == "ask"
    assert saved(machine) == [("call", {"notes.md"})]


@pytest.mark.parametrize(("part", "count"), [("undo", 0), ("guard", 2)])
def test_a_part_that_is_off_holds_nothing(machine, agent, part, count):
    limit(machine)
    machine.write("notes.md", "mine\n")
    machine.builder("off", part)
    agent.say("go")
    assert agent.passes("rm big.txt")
    assert agent.passes("rm notes.md")
    assert len(saved(machine)) == count


def test_explain_shows_the_save_and_the_hold_and_saves_nothing(machine, agent):
    limit(machine)
    machine.write("notes.md", "mine\n")
    assert "- notes.md\n" in machine.builder("explain", "rm notes.md").stdout
    held = machine.json("explain", "rm big.txt")
    assert (held["verdict"], held["sends"][0]["kind"], held["saves"]) == ("hold", "destroy", [])
    assert saved(machine) == []


def test_prose_in_a_call_does_not_load_the_search_for_losses(machine, agent):
    def loads(command):
        fields = {"tool_name": "Bash", "tool_input": {"command": command}}
        words = ("-X", "importtime", "-m", "builder_core", "hook", "pre-tool", "--harness", "codex")
        return "undo.losses" in machine.run(sys.executable, *words, stdin=json.dumps(fields)).stderr

    assert not loads("git commit -m 'fix: restore a -> b' 2>/dev/null")
    assert loads("echo 'a b' > 'my notes.md'")
