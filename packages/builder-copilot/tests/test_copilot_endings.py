"""How a shell call ends, with the last lines that Copilot CLI writes."""

import json

import pytest

from builder_copilot import adapter, transcript
from builder_core.harness.transcripts import Position

STARTED = "<command started in background with shellId: 1>"
DETACHED = "b\n<detached command with shellId: 1 completed with exit code 0>"
WAITING = "a\n<command with shellId: 1 is still running after 30 seconds. Wait.>"


def after(output, name="Bash"):
    arguments = {"command": "make test"} if name == "Bash" else {}
    fields = {"session_id": "s", "tool_name": name, "tool_input": arguments}
    return adapter.parse("post-tool", {**fields, "tool_result": {"text_result_for_llm": output}})


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path))
    (tmp_path / "session-state/s").mkdir(parents=True)

    def add(output, name="bash"):
        start = {"toolName": name, "arguments": after("", name.title()).tool.arguments}
        end = {"success": True, "result": {"content": output}}
        with (tmp_path / "session-state/s/events.jsonl").open("a") as file:
            for kind, data in (("start", start), ("complete", end)):
                print(json.dumps({"type": f"tool.execution_{kind}", "data": data}), file=file)

    return add


@pytest.mark.parametrize(
    ("first", "last", "ending"),
    [
        (STARTED, "b\n<shellId: 1 completed with exit code 0>", ("b", True, False)),
        (WAITING, "a\nb\n<shellId: 1 completed with exit code 2>", ("a\nb", False, False)),
        (STARTED, DETACHED, ("b", True, False)),
        (STARTED, "<command with id: 1 stopped>", ("", None, True)),
        (STARTED, "b\n<shellId: 12 completed with exit code 0>", None),
        (STARTED, WAITING, None),
    ],
)  # fmt: skip
def test_a_later_read_ends_a_job(log, first, last, ending):
    log("an earlier shell with this id\n<shellId: 1 completed with exit code 0>")
    job = after(first).tool.job
    log(first)
    from_payload = adapter.finished(after(last, "read_bash"), job)
    log(last, "read_bash")
    for tool in (from_payload, adapter.finished(adapter.parse("stop", {}), job)):
        assert (tool and (tool.output, tool.passed, tool.was_cut)) == ending
    call = list(transcript.turns(next(transcript.logs()), Position()))[1].tool
    assert (call.output, call.passed, call.was_cut) == (ending or ("", None, False))


@pytest.mark.parametrize(("name", "is_read"), [("1-copilot-tool-output-2.txt", True), ("x", False)])
def test_only_copilots_own_file_of_a_long_output_is_read(tmp_path, name, is_read):
    (tmp_path / name).write_text("1 failed")
    told = f"Output too large to read at once (1 MB). Saved to: {tmp_path / name}\nPreview"
    event = after(f"{told}\n<shellId: 1 completed with exit code 0>")
    adapter.confirm(event)
    assert (event.tool.output, event.tool.passed) == ("1 failed" if is_read else told, True)
