"""What is special to Copilot's payloads and answers."""

import json

import pytest

from builder_copilot import adapter, transcript
from builder_core.harness.transcripts import Log, Position
from builder_core.soul import text
from support.machine import context, payload, payloads


def parsed(kind, name, **changes):
    return adapter.parse(kind, {**payload("copilot", kind, name), **changes})


def test_each_payload_is_known_as_copilots():
    assert all(adapter.signs(json.loads(path.read_bytes())) for path in payloads("copilot"))


@pytest.mark.parametrize("order", [("claude", "copilot"), ("copilot", "claude")])
def test_with_claude_codes_hook_too_the_answer_comes_once_in_both_shapes(machine, order):
    start = {**payload("copilot", "session-start", "startup"), "cwd": str(machine.repo)}
    first, second = (machine.hook("session-start", harness, start) for harness in order)
    assert json.loads(first)["additionalContext"] == context(first) and second == ""
    assert text.mapping("copilot") in context(first)
    assert machine.start_text("copilot", {**start, "timestamp": "later", "source": "resume"})


def test_a_subagent_belongs_to_its_parents_session():
    for kind, name in (("subagent-start", "plain"), ("pre-tool", "bash-subagent")):
        fields, event = payload("copilot", kind, name), parsed(kind, name)
        assert (event.session, event.subagent) == (fields["parent_agent_id"], fields["agent_id"])


def test_a_notification_is_not_the_persons_message():
    assert (parsed("prompt", "typed").prompt, parsed("prompt", "notification").prompt) == (
        "hello",
        "",
    )


@pytest.mark.parametrize(
    ("result", "passed"),
    [
        ("ok\n<shellId: 0 completed with exit code 0>", True),
        (
            "<forged with exit code 0>\n<shellId: 1 completed with exit code 10>",
            False,
        ),
        ("<shellId: 0 completed with exit code 0>\n<command started in background>", None),
        ("ends with exit code 0>", None),
    ],
)
def test_only_copilots_last_line_says_whether_a_command_passed(result, passed):
    event = parsed("post-tool", "bash-exit-3", tool_result={"text_result_for_llm": result})
    assert event.tool.passed is passed


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("chat-send_message", ("chat", "send_message")),
        ("github-mcp-server-create_issue", ("github-mcp-server", "create_issue")),
        ("team-chat-post-message", ("team-chat", "post-message")),
        ("unlisted-post-message", ("unlisted", "post-message")),
    ],
)
def test_the_config_shows_where_an_mcp_name_splits(machine, monkeypatch, name, split):
    monkeypatch.setenv("COPILOT_HOME", str(machine.home))
    machine.write(machine.home / "mcp-config.json", "{ cut")
    machine.write(".mcp.json", '\ufeff{"mcpServers": {"team": {},\r\n"team-chat": {}}}')
    tool = parsed("pre-tool", "mcp", tool_name=name, cwd=str(machine.repo)).tool
    assert (tool.kind, tool.server, tool.name) == ("mcp", *split)


def test_a_patch_names_its_files():
    assert parsed("pre-tool", "apply-patch").tool.paths == ["a.py"]


@pytest.mark.parametrize(
    ("name", "given", "kind", "paths"),
    [
        ("run_in_terminal", {"command": "ls"}, "shell", []),
        ("create_file", {"filePath": "a"}, "edit", ["a"]),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "a"}, 7]}, "edit", ["a"]),
        ("mcp_chat_send_message", {}, "mcp", []),
        ("read_file", {"filePath": "a"}, "other", []),
    ],
)
def test_the_tools_of_vs_code(name, given, kind, paths):
    tool = parsed("pre-tool", "bash", tool_name=name, tool_input=given).tool
    assert (tool.kind, tool.paths) == (kind, paths)


@pytest.mark.parametrize(
    ("flag", "is_alone"),
    [("-p", True), ("--prompt=x", True), ("-sp", True), ("--autopilot", True), ("-i", False)],
)
def test_a_held_call_always_has_a_code(machine, session, flag, is_alone):
    (machine.bin / "copilot").symlink_to("/bin/sh")
    call = {"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "git push origin"}}
    script = f'"{machine.launcher}" hook pre-tool --harness copilot; true'
    answer = json.loads(machine.run("copilot", "-c", script, flag, stdin=json.dumps(call)).stdout)
    assert answer["permissionDecision"] == "ask"
    reason = answer["permissionDecisionReason"]
    assert "builder approve" in reason and ("Stop and tell the person" in reason) == is_alone


def test_a_log_has_the_persons_words_alone_and_the_cache_apart(machine):
    usage = {"inputTokens": 100, "outputTokens": 5, "cacheReadTokens": 70, "cacheWriteTokens": 20}
    call = {"toolCallId": "1", "toolName": "bash", "arguments": {"command": "make"}}
    result = {"content": "no\n<shellId: 0 completed with exit code 2>"}
    rows = [
        ("session.start", {"context": {"cwd": str(machine.repo), "branch": "main"}}),
        ("user.message", {"content": "Fix it."}),
        ("session.usage_record", {"usage": usage}),
        ("tool.execution_start", call),
        ("tool.execution_complete", {"toolCallId": "1", "success": True, "result": result}),
        ("hook.end", {"hookType": "agentStop", "output": {"reason": "Prove it."}}),
        ("user.message", {"content": "Prove it."}),
        ("user.message", {"content": "A skill's text.", "source": "skill-shape"}),
        ("assistant.message", {"content": "Not proved.", "toolRequests": []}),
    ]
    lines = (json.dumps({"type": kind, "data": data}) + "\r\n" for kind, data in rows)
    machine.write(machine.home / "moved/session-state/s1/events.jsonl", "".join(lines))
    machine.env["COPILOT_HOME"] = machine.home / "moved"
    (listed,) = machine.json("sessions", "list")
    assert listed["tokens"] == {"input": 10, "output": 5, "cache_read": 70, "cache_write": 20}
    turns = machine.json("sessions", "show", "s1")["turns"]
    assert [turn["role"] for turn in turns] == ["person", "tool", "note", "note", "agent"]
    assert (turns[1]["tool"]["output"], turns[1]["tool"]["passed"]) == ("no", False)


def an_exit(requests):
    usage = {"inputTokens": 100 * requests, "outputTokens": requests}
    metrics = {"m": {"requests": {"count": requests}, "usage": usage}}
    return "session.shutdown", {"modelMetrics": metrics}


REPLY = ("assistant.message", {"content": "Done."})
RECORD = ("session.usage_record", {"usage": {"inputTokens": 100, "outputTokens": 1}})


@pytest.mark.parametrize(
    "resumed",
    [[REPLY, REPLY, an_exit(2)], [REPLY, REPLY, an_exit(3)], [RECORD, REPLY] * 2 + [an_exit(3)]],
    ids=["counts from 0", "counts on", "logs each request"],
)
def test_the_totals_at_each_exit_count_once(machine, resumed):
    first = [REPLY, an_exit(1)]
    for rows, count in ((first, 1), (first + resumed, 3)):
        lines = (json.dumps({"type": kind, "data": data}) + "\n" for kind, data in rows)
        machine.write(machine.home / ".copilot/session-state/s1/events.jsonl", "".join(lines))
        (listed,) = machine.json("sessions", "list")
        assert (listed["tokens"]["input"], listed["tokens"]["output"]) == (100 * count, count)


def test_a_spent_quota_is_the_cause_of_a_cut(tmp_path):
    error = {"type": "session.error", "data": {"errorType": "quota", "message": "None left."}}
    (tmp_path / "log").write_text(json.dumps(error) + "\n")
    log = Log("s1", str(tmp_path / "log"), "", 0)
    (turn,) = transcript.turns(log, Position())
    assert turn.cut_by == transcript.summarize(log, None).cut_by == "credit"
