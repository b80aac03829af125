"""The sample is written from documents. No Cursor binary has run in these tests."""

import os
import re
from pathlib import Path

import pytest

from builder_core.harness.transcripts import Position, ToolCall, Turn
from builder_cursor import transcript

SAMPLE = Path(__file__).with_name("transcript.jsonl").read_bytes()


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("CURSOR_CONFIG_DIR", str(tmp_path / "config [1]"))

    def write(name="s1/s1.jsonl", content=SAMPLE):
        project = re.sub(r"[^A-Za-z0-9]+", "-", str(tmp_path / "my-repo.v2")).strip("-")
        path = tmp_path / "config [1]" / "projects" / project / "agent-transcripts" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return next(log for log in transcript.logs() if log.path == str(path))

    return write


def test_the_documented_shape_gives_turns_and_no_tokens(write):
    log = write()
    summary = transcript.summarize(log, None)
    assert (log.id, summary.title, summary.tokens) == ("s1", "First request.", None)
    assert list(transcript.turns(log, Position())) == [
        Turn("person", "First request."),
        Turn("agent", "I will look."),
        Turn("tool", tool=ToolCall("shell", "Shell", "echo hello", output="")),
        Turn("tool", tool=ToolCall("edit", "Write", "a.txt", ("a.txt",), "")),
        Turn("tool", tool=ToolCall("mcp", "MCP:send_message", '{"text": "hi"}', output="")),
        Turn("agent", "All done.", is_final=True),
        Turn("person", "Second request."),
        Turn("agent", "Half an answer"),
    ]


def test_the_folder_is_known_only_if_one_on_the_disk_fits_the_name(write, tmp_path):
    log = write()
    assert transcript.summarize(log, None).cwd is None
    (tmp_path / "my-repo.v2").mkdir()
    assert transcript.summarize(log, None).cwd == str(tmp_path / "my-repo.v2")
    (tmp_path / "my" / "repo-v2").mkdir(parents=True)
    assert transcript.summarize(log, None).cwd is None


def test_a_subagent_has_a_parent_and_no_person(write):
    log = write("s1/subagents/a1.jsonl")
    assert transcript.summarize(log, None).parent == "s1"
    assert "person" not in {turn.role for turn in transcript.turns(log, Position())}


def test_a_last_message_with_no_end_comes_when_the_log_is_quiet(write):
    log, position = write(content=b"".join(SAMPLE.splitlines(True)[:-1])), Position()
    assert list(transcript.turns(log, position))[-1].role == "person"
    os.utime(log.path, (1, 1))
    assert list(transcript.turns(transcript.logs()[0], position)) == [
        Turn("agent", "Half an answer")
    ]
