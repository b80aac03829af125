"""How a shell call ends, in the shapes that Claude Code 2.1.358 and older versions write."""

import json

import pytest

from builder_claude import adapter, transcript
from builder_core.harness.transcripts import Log, Position


def after(**fields):
    call = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    return adapter.parse("post-tool", {**call, **fields})


def user(content, **fields):
    return {"type": "user", "message": {"content": content}, **fields}


def ran(output, is_error=False, **fields):
    use = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "make test"}}
    told = {"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": is_error}
    return {"type": "assistant", "cwd": "/r", "message": {"content": [use]}}, user([told], **fields)


def notified(status, summary, task="b1"):
    tags = f"<task-id>{task}</task-id><status>{status}</status><summary>{summary}</summary>"
    return user(f"<task-notification>{tags}", timestamp="2030-01-01T00:00:00Z")


@pytest.fixture
def turns(tmp_path):
    def turns(*rows):
        (tmp_path / "s.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return list(transcript.turns(Log("s", str(tmp_path / "s.jsonl"), "", 0), Position()))

    return turns


@pytest.mark.parametrize(
    ("error", "is_interrupt", "was_cut"),
    [
        ("Exit code 1\n1 failed", False, False),
        ("Exit code 1\n1 failed", True, True),
        ("Exit code 143\nCommand timed out after 2m", False, True),
        ("Exit code 1\ntest_x: Command timed out", False, False),
    ],
)
def test_a_failure_is_told_from_a_cut(error, is_interrupt, was_cut):
    tool = after(hook_event_name="PostToolUseFailure", error=error, is_interrupt=is_interrupt).tool
    assert (tool.output, tool.passed, tool.was_cut) == (error, False, was_cut)


def test_the_end_of_a_huge_output_is_read(tmp_path):
    (tmp_path / "out").write_text("start\n" + "a whole line\n" * 300_000 + "1 failed\n")
    event = after(tool_response={"stdout": "start", "persistedOutputPath": str(tmp_path / "out")})
    adapter.confirm(event)
    assert set(event.tool.output.splitlines()) == {"start", "a whole line", "1 failed"}
    assert len(event.tool.output) <= 1_000_000


@pytest.mark.parametrize(
    ("last", "ending"),
    [("exited with code 0", (True, False)), ("exited with code 3", (False, False)),
     ("killed", (False, True))],
)  # fmt: skip
def test_a_task_ends_with_the_last_line_of_its_file(tmp_path, last, ending):
    path = tmp_path / "b1.output"
    event = after(tool_response={"backgroundTaskId": "b1", "backgroundOutputPath": str(path)})
    assert event.tool.passed is None and adapter.finished(event, event.tool.job) is None
    path.write_text("[exited with code 0]\nmore\n")
    assert adapter.finished(event, event.tool.job) is None
    path.write_text(f"out\n\n[{last}]\n")
    tool = adapter.finished(event, event.tool.job)
    assert (tool.output, tool.passed, tool.was_cut) == ("out\n", *ending) and tool.ended


POLLED = {"task_id": "b1", "status": "failed", "exitCode": 2, "output": "red"}
READ = {"filePath": "/t/b1.output", "content": "ok"}


@pytest.mark.parametrize(
    ("rows", "ending"),
    [
        ([notified("failed", '"exit code 0" failed with exit code 3')], ("", False, False)),
        ([notified("completed", ""), user([], toolUseResult={"file": READ})], ("ok", True, False)),
        ([user([], toolUseResult={"task": POLLED})], ("red", False, False)),
        ([user([], toolUseResult={"task_id": "b1"})], ("", None, True)),
        ([user([], toolUseResult={"task": {**POLLED, "status": "running"}})], None),
        ([notified("completed", "", task="b12")], None),
    ],
)  # fmt: skip
def test_the_log_shows_a_tasks_end_to_a_hook_and_to_a_reader(turns, tmp_path, rows, ending):
    response = {"backgroundTaskId": "b1"}
    call = turns(*ran("Started.", toolUseResult=response), *rows)[0].tool
    assert (call.output, call.passed, call.was_cut) == (ending or ("Started.", None, False))
    event = after(tool_response=response, transcript_path=str(tmp_path / "s.jsonl"))
    tool = adapter.finished(event, event.tool.job)
    assert (tool and (tool.output, tool.passed, tool.was_cut)) == ending


def test_a_logged_call_has_its_folder_and_a_declined_one_was_cut(turns):
    failed, declined = turns(*ran("Exit code 1\nred", True), *ran("The user said no.", True))
    assert (failed.tool.cwd, failed.tool.was_cut, declined.tool.was_cut) == ("/r", False, True)


def test_only_a_command_that_goes_to_the_agent_is_the_persons_turn(turns):
    name, message = "<command-name>/x</command-name>", "<command-message>x</command-message>"
    said = turns(user(name + message), user("<bash-input>ls</bash-input>"), user(message + name))
    assert [turn.role for turn in said] == ["note", "note", "person"]
