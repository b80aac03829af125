"""A team's script, run through the command that sync wrote for each harness."""

import json

import pytest

from support.machine import context, facts, filled
from support.real import need
from support.syncing import logged_payloads, put, set_up

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "cursor": ".cursor/hooks.json",
}
CURSOR = {"conversation_id": "s1", "cursor_version": "1"}


@pytest.fixture
def wired(machine):
    """Sync these hooks. The result fires one event as a harness does, from a subfolder."""
    (machine.bin / "builder").symlink_to(machine.launcher)

    def fire(harness, event, **fields):
        entries = json.loads((machine.repo / FILES[harness]).read_text())["hooks"][event]
        (command,) = (h["command"] for entry in entries for h in entry.get("hooks", [entry]))
        cwd = machine.repo / "docs"
        common = filled(facts(harness)["common_fields"], session="s1", subagent=None, cwd=str(cwd))
        stdin = json.dumps({**common, "cwd": str(cwd), **fields})
        return machine.run("sh", "-c", command, stdin=stdin, cwd=cwd)

    def sync(**changes):
        set_up(machine, **changes)
        machine.tooling("sync")
        return fire

    return sync


def shell(command, name="Bash"):
    return {"tool_name": name, "tool_input": {"command": command}}


def test_one_script_reads_one_payload_and_blocks_on_each_harness(machine, wired):
    fire = wired()
    for harness in ("claude", "codex"):
        answer = json.loads(fire(harness, "PreToolUse", **shell("deploy-prod")).stdout)
        assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
        assert "off limits" in answer["hookSpecificOutput"]["permissionDecisionReason"]
    answer = json.loads(fire("cursor", "preToolUse", **shell("deploy-prod", "Shell")).stdout)
    assert answer["permission"] == "deny"
    for seen in logged_payloads(machine):
        assert (seen["event"], seen["tool"], seen["session_id"]) == ("pre-tool", "shell", "s1")
        assert (seen["root"], seen["cwd"]) == (str(machine.repo), str(machine.repo / "docs"))
        assert seen["tool_input"] == {"command": "deploy-prod"}
    assert [seen["harness"] for seen in logged_payloads(machine)] == list(FILES)
    assert fire("claude", "PreToolUse", **shell("ls")).stdout == ""


def test_builder_filters_by_tool_where_a_harness_does_not(machine, wired):
    wired()("codex", "PreToolUse", tool_name="view_image", tool_input={"path": "deploy-prod"})
    assert logged_payloads(machine) == []


@pytest.mark.parametrize("harnesses", [["claude"], ["claude", "cursor"]])
def test_it_runs_once_where_two_harnesses_read_one_file(machine, wired, harnesses):
    fire, call = wired(harnesses=harnesses), {**CURSOR, **shell("deploy-prod", "Shell")}
    answers = [fire("claude", "PreToolUse", **call).stdout]
    answers += [fire("cursor", "preToolUse", **call).stdout] if "cursor" in harnesses else []
    assert len(logged_payloads(machine)) == 1 and json.loads(answers[-1])["permission"] == "deny"


def test_the_text_of_a_command_and_a_reminder_stays_text(machine, wired):
    words = 'it\'s "$HOME" `id` // /* é'
    run = "cat <<'END'\n" + words + "\nEND"
    fire = wired(hooks={"hello": {"on": "session-start", "run": run}}, reminder=words)
    assert context(fire("claude", "SessionStart").stdout) == words
    assert context(fire("codex", "UserPromptSubmit", prompt="hi").stdout) == words


def test_a_stop_hook_blocks_once(wired):
    fire = wired(hooks={"lint": {"on": "stop", "run": "echo Fix the lint. >&2; exit 2"}})
    assert "Fix the lint." in json.loads(fire("claude", "Stop").stdout)["reason"]
    assert "decision" not in json.loads(fire("claude", "Stop", stop_hook_active=True).stdout)


@pytest.mark.parametrize(
    ("run", "words"), [("echo broken >&2; exit 3", "exit 3: broken"), ("sleep 20", "end in 1 s")]
)
def test_a_script_that_fails_blocks_nothing_and_says_so(wired, run, words):
    fire = wired(hooks={"odd": {"on": "pre-tool", "run": run, "timeout": 1}})
    result = fire("claude", "PreToolUse", **shell("ls"))
    assert result.returncode == 0 and words in result.stdout and "deny" not in result.stdout


def test_with_no_builder_it_says_how_to_install_it(machine, wired):
    fire = wired()
    (machine.bin / "builder").unlink()
    result = fire("claude", "PreToolUse", **shell("ls"))
    assert result.returncode == 0 and "install" in json.loads(result.stdout)["systemMessage"]


def test_a_builder_that_fails_is_a_message_and_no_exit_code(machine, wired):
    fire = wired()
    (machine.bin / "builder").unlink()
    machine.program("builder", "exit 2")
    result = fire("claude", "PreToolUse", **shell("ls"))
    assert result.returncode == 0 and "failed" in json.loads(result.stdout)["systemMessage"]


def test_a_script_that_the_person_wired_is_not_wired_again(machine, wired):
    own = {"hooks": {"PreToolUse": [{"hooks": [{"command": "./scripts/guard.sh"}]}]}}
    put(machine, {".claude/settings.json": json.dumps(own)})
    wired()
    assert json.loads((machine.repo / ".claude/settings.json").read_text()) == own


def test_an_entry_for_another_tool_script_or_argument_does_not_stand_in(machine, wired):
    def entry(command, matcher="Bash"):
        return {"matcher": matcher, "hooks": [{"command": command}]}

    own = [entry("scripts/guard.sh", "Edit"), entry("old/scripts/guard.sh")]
    own += [entry("scripts/guard.sh --log-only")]
    put(machine, {".claude/settings.json": json.dumps({"hooks": {"PreToolUse": own}})})
    wired()
    assert ".builder/hook" in (machine.repo / ".claude/settings.json").read_text()


def test_an_interpreter_that_lacks_its_script_blocks_nothing(machine, wired):
    put(machine, {"check.py": ""})
    fire = wired(hooks={"check": {"on": "pre-tool", "run": "python3 check.py"}})
    (machine.repo / "check.py").unlink()
    said = fire("claude", "PreToolUse", **shell("ls")).stdout
    assert "check.py" in said and "deny" not in said


def test_a_child_in_the_background_does_not_cost_the_answer(wired):
    fire = wired(hooks={"no": {"on": "pre-tool", "run": "sleep 5 & exit 2", "timeout": 3}})
    assert '"deny"' in fire("claude", "PreToolUse", **shell("ls")).stdout


def test_the_runner_passes_a_repositorys_shellcheck(machine, wired):
    wired()
    assert machine.run(need("shellcheck"), ".builder/hook").stdout == ""
