import json
from pathlib import Path

from builder_core.harness.transcripts import Log, Summary, ToolCall, Turn


def logs():
    return [Log("s1", str(path), "", 0) for path in Path.home().glob("session.json")]


def summarize(log, earlier):
    return Summary(model=json.loads(Path(log.path).read_bytes())["model"])


def turns(log, position):
    session = json.loads(Path(log.path).read_bytes())
    yield Turn("person", session["prompt"])
    for command, output in session["calls"]:
        yield Turn("tool", tool=ToolCall("shell", "shell", command, output=output))
    yield Turn("agent", session["reply"], is_final=True)
