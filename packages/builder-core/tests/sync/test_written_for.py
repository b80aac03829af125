"""A script that was written for one harness, run through the entries that sync wrote for others."""

import json
import random
import shutil

import pytest

from builder_core.sync import answers
from support.machine import context
from support.real import need
from support.syncing import logged_payloads, put, set_up, snapshot
from support.teams import Team

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/builder.json",
    "cursor": ".cursor/hooks.json",
}
SIGNS = {
    "claude": {"prompt_id": "p"},
    "copilot": {"timestamp": "2026-01-01T00:00:00Z"},
    "cursor": {"cursor_version": "1", "conversation_id": "s1"},
}
LOG = 'cat >> "$HOME/payloads"'
PATCH = """*** Begin Patch
*** Update File: a.py
@@
-one
+two
*** Add File: .env
+KEY=1
*** End Patch"""


def entries(machine, harness):
    return json.loads((machine.repo / FILES[harness]).read_text())["hooks"]


@pytest.fixture
def wired(machine):
    """Sync one hook. The result fires an entry of one harness's file, from a subfolder."""
    (machine.bin / "builder").symlink_to(machine.launcher)

    def fire(harness, event, sender=None, **fields):
        (entry,) = entries(machine, harness)[event]
        cwd = machine.repo / "docs"
        common = {"session_id": "s1", "cwd": str(cwd), **SIGNS.get(sender or harness, {})}
        command = entry.get("hooks", [entry])[0]["command"]
        stdin = json.dumps({**common, **fields})
        return machine.run("sh", "-c", command, stdin=stdin, cwd=cwd)

    def sync(harnesses=tuple(FILES), **hook):
        hook = {"on": "pre-tool", "written_for": "claude", "run": LOG, **hook}
        hooks = {"guard": {key: value for key, value in hook.items() if value}}
        set_up(machine, harnesses=list(harnesses), hooks=hooks, mcp=None, skills=None)
        machine.tooling("sync")
        return fire

    return sync


def call(name="Bash", **given):
    return {"tool_name": name, "tool_input": given or {"command": "ls"}}


def says(**answer):
    return f"echo '{json.dumps(answer)}'"


def decides(decision, **more):
    said = {"permissionDecision": decision, "permissionDecisionReason": "Not today.", **more}
    return says(hookSpecificOutput={"hookEventName": "PreToolUse", **said})


def decision(result):
    said = json.loads(result.stdout or "{}")
    return said.get("hookSpecificOutput", {}).get("permissionDecision") or said.get("permission")


@pytest.mark.parametrize(
    ("written_for", "run"),
    [
        ("claude", decides("deny")),
        (None, decides("deny")),
        ("claude", says(decision="block", reason="Not today.")),
        ("claude", says(**{"continue": False, "stopReason": "Not today."})),
        ("cursor", says(permission="deny", agent_message="Not today.")),
        ("copilot", "echo Not today. >&2; exit 1"),
    ],
)
def test_each_way_to_deny_stops_the_call_on_codex(wired, written_for, run):
    result = wired(["codex"], written_for=written_for, run=run)("codex", "PreToolUse", **call())
    assert decision(result) == "deny" and "guard: Not today." in result.stdout


def test_an_ask_is_a_denial_where_no_prompt_shows(wired):
    fire = wired(run=decides("ask"))
    assert decision(fire("copilot", "PreToolUse", **call())) == "ask"
    assert decision(fire("codex", "PreToolUse", **call())) == "deny"


def test_an_allow_and_a_rewrite_are_not_spread(wired):
    fire = wired(run=decides("allow", updatedInput={"command": "ls -a"}))
    result = fire("copilot", "PreToolUse", **call())
    assert decision(result) is None and "changed the call" in result.stdout


def test_its_own_harness_talks_to_it_directly_with_or_without_builder(machine, wired):
    run = f"{LOG}; [[ -d docs ]] && {says(novel=1)}; echo no >&2; exit 2"
    fire = wired(run=run, matcher="Bash", options={"statusMessage": "Checking"})
    (entry,) = entries(machine, "claude")["PreToolUse"]
    assert entry["matcher"] == "Bash" and entry["hooks"][0]["statusMessage"] == "Checking"
    assert "timeout" not in entry["hooks"][0]
    for _ in range(2):
        result = fire("claude", "PreToolUse", **call(), effort="high")
        assert (result.returncode, result.stdout, result.stderr) == (2, '{"novel": 1}\n', "no\n")
        (machine.bin / "builder").unlink(missing_ok=True)
    assert [seen["effort"] for seen in logged_payloads(machine)] == ["high", "high"]
    assert machine.run(need("shellcheck"), ".builder/hook").stdout == ""


def test_a_patch_comes_as_one_edit_for_each_file(machine, wired):
    fire = wired(matcher="Edit|Write", run=f'{LOG}; test -d "$CLAUDE_PROJECT_DIR/docs"')
    assert entries(machine, "codex")["PreToolUse"][0]["matcher"] == "apply_patch"
    assert fire("codex", "PreToolUse", **call("apply_patch", command=PATCH)).stdout == ""
    fire("codex", "PreToolUse", **call())
    docs = machine.repo / "docs"
    assert [(seen["tool_name"], seen["tool_input"]) for seen in logged_payloads(machine)] == [
        ("Edit", {"file_path": f"{docs}/a.py", "old_string": "one\n", "new_string": "two\n"}),
        ("Write", {"file_path": f"{docs}/.env", "content": "KEY=1\n"}),
    ]


@pytest.mark.parametrize("harnesses", [["claude"], ["claude", "copilot"]])
def test_a_harness_that_reads_both_files_runs_it_once_with_the_right_keys(
    machine, wired, harnesses
):
    fire = wired(harnesses, matcher="Read")
    for harness in harnesses:
        fire(harness, "PreToolUse", "copilot", **call("Read", path="/x/.env"))
    assert [seen["tool_input"] for seen in logged_payloads(machine)] == [{"file_path": "/x/.env"}]


@pytest.mark.parametrize(
    ("hook", "wanted"),
    [
        (
            {"written_for": "copilot", "on": "preToolUse", "matcher": "edit"},
            {"toolName": "edit", "toolArgs": {"path": "/a", "old_str": "x", "new_str": "y"}},
        ),
        (
            {"written_for": "codex", "matcher": "Edit|Write"},
            {
                "tool_input": {
                    "command": "*** Begin Patch\n*** Update File: /a\n@@\n-x\n+y\n*** End Patch\n"
                }
            },
        ),
        (
            {"written_for": "cursor", "on": "afterFileEdit"},
            {"file_path": "/a", "edits": [{"old_string": "x", "new_string": "y"}]},
        ),
    ],
)
def test_a_script_of_another_harness_reads_an_edit_of_claude_code(machine, wired, hook, wanted):
    fire = wired(**hook)
    (event,) = entries(machine, "claude")
    fire("claude", event, **call("Edit", file_path="/a", old_string="x", new_string="y"))
    fire("claude", event, **call())
    (seen,) = logged_payloads(machine)
    assert {key: seen[key] for key in wanted} == wanted
    assert list(entries(machine, hook["written_for"])) == [hook.get("on", "PreToolUse")]


@pytest.mark.parametrize(
    "hook", [{"matcher": "mcp__my-db__drop.*"}, {"written_for": None, "tool": "my-db/drop*"}]
)
def test_a_hook_matches_a_named_mcp_tool(machine, wired, hook):
    fire = wired(**hook)
    for name in ("mcp__my_db__drop_table", "mcp__my_db__select", "mcp__other__drop_table"):
        fire("codex", "PreToolUse", **call(name, asked=name))
    assert [seen["tool_input"]["asked"] for seen in logged_payloads(machine)] == [
        "mcp__my_db__drop_table"
    ]


def test_a_hook_matches_reads(machine, wired):
    fire = wired(written_for=None, tool="read")
    fire("copilot", "PreToolUse", **call())
    fire("copilot", "PreToolUse", **call("Read", path=".env"))
    (seen,) = logged_payloads(machine)
    assert (seen["tool"], seen["paths"]) == ("read", [f"{machine.repo}/docs/.env"])
    assert "no read tool" in machine.tooling("sync").stdout


def test_a_start_matcher_and_the_text_of_an_answer(wired):
    run = says(hookSpecificOutput={"additionalContext": "Mind the gap."})
    fire = wired(on="SessionStart", matcher="startup", run=run)
    assert context(fire("codex", "SessionStart", source="startup").stdout) == "Mind the gap."
    assert fire("codex", "SessionStart", source="compact").stdout == ""


@pytest.mark.parametrize(
    ("hook", "reason"),
    [
        ({"on": "Notification"}, "does not translate the event Notification"),
        ({"options": {"async": True}}, 'does not translate the option "async"'),
        ({"matcher": "(?<n>Bash)"}, "cannot read its matcher"),
    ],
)
def test_what_only_its_harness_can_do_stays_there(machine, wired, hook, reason):
    wired(**hook)("claude", hook.get("on", "PreToolUse"), message="hi")
    assert logged_payloads(machine)[0]["message"] == "hi"
    assert not (machine.repo / FILES["codex"]).exists()
    before = snapshot(machine.repo)
    assert machine.tooling("sync").stdout.count(reason) == 1
    assert snapshot(machine.repo) == before


def test_an_entry_with_a_folder_starts_there(machine, wired):
    put(machine, {"tools/bin/no.sh": "#!/bin/sh\nexit 2\n"})
    fire = wired(written_for="copilot", run="./bin/no.sh", options={"cwd": "tools"})
    assert fire("copilot", "PreToolUse", **call()).returncode == 2
    assert decision(fire("codex", "PreToolUse", **call())) == "deny"


def test_an_unknown_harness_is_named(machine):
    set_up(machine, hooks={"a": {"on": "stop", "run": "true", "written_for": "clod"}})
    said = machine.tooling("sync", code=1).stderr
    assert "hooks.a.written_for" in said and "claude" in said


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff\r\n{\r\n\t"permissionDecision": "DENY"\r\n}\r\n',
        '{"decision": "block", "reason": "half \\ud800 a character"}',
        json.dumps({"reason": "long " * 40_000, "decision": "block"}),
    ],
    ids=["windows", "surrogate", "long"],
)
def test_an_odd_denial_still_denies(machine, wired, text):
    machine.write("answer", text)
    assert decision(wired(run="cat answer")("codex", "PreToolUse", **call())) == "deny"


def test_no_json_breaks_the_reader_and_only_its_words_block():
    pick = random.Random(21).choice
    keys = ("decision", "permission", "reason", "hookSpecificOutput", "systemMessage", "other")
    for _ in range(500):
        values = (None, 1, [], {}, {"decision": 2}, "", "allow", "deny", ["deny"])
        fields = {pick(keys): pick(values) for _ in range(3)}
        answer = answers.read(json.dumps(fields), "pre-tool")
        denies = "deny" in (fields.get("decision"), fields.get("permission"))
        is_hidden = fields.get("hookSpecificOutput") == {"decision": 2}
        assert is_hidden or bool(answer and answer.block) == denies


def test_a_packs_hook_shows_its_options_and_blocks_nothing_in_a_fresh_clone(machine):
    team = Team(machine)
    hook = {"on": "pre-tool", "written_for": "claude", "run": "python3 g.py", "matcher": "Bash"}
    team.publish({"g.py": "exit(2)"}, hooks={"guard": hook})
    team.consumer(machine.repo)
    assert '"matcher": "Bash"' in team.run("install")
    command = entries(machine, "claude")["PreToolUse"][0]["hooks"][0]["command"]
    stdin = json.dumps({**SIGNS["claude"], **call()})
    assert machine.run("sh", "-c", command, stdin=stdin).returncode == 2
    shutil.rmtree(machine.repo / ".builder/pack")
    without = machine.run("sh", "-c", command, stdin=stdin)
    assert without.returncode == 0 and "team install" in without.stderr
    (machine.bin / "builder").symlink_to(machine.launcher)
    assert "team install" in machine.run("sh", "-c", command, stdin=stdin).stdout
