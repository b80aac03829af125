"""What every transcript provider must do, on logs that the real harness wrote in this test run.

Cursor has no binary here. Its log is a sample written from documents.
"""

import json
import os
import pickle
import random
import shutil
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import pytest

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.runner import MCP_TOOL, Mcp, Say, Shell, Subagent
from builder_core.harness.transcripts import Position, Tokens
from builder_core.system import locks
from support.machine import HARNESSES, ROOT, facts
from support.mutations import mutated
from support.real import RUNNABLE

PROVIDERS = [name for name in HARNESSES if registry.has_part(name, "transcript")]
#: A provider that reads a database has its own tests of bad input.
IN_LINES = [name for name in PROVIDERS if not registry.has_part(name, "database")]
SCRIPT = [
    Shell("echo hello"),
    Shell("echo bad; exit 3"),
    Mcp({"channel": "general", "text": "hi"}),
    Subagent("Child job.", [Shell("echo child")]),
    Say("All done."),
]


def each(names):
    marks = {name: [pytest.mark.harness] for name in RUNNABLE}
    cases = [pytest.param(name, marks=marks.get(name, [])) for name in names]
    return pytest.mark.parametrize("written", cases, indirect=True)


each_real = each([name for name in PROVIDERS if name in RUNNABLE])


@pytest.fixture(scope="module")
def runs(tmp_path_factory, request):
    """A folder that the workers share, so that each harness runs once for this whole file."""
    base = tmp_path_factory.getbasetemp()
    return (base.parent if hasattr(request.config, "workerinput") else base) / "transcripts"


def use(monkeypatch, env):
    for name in [name for name in os.environ if not name.startswith("PYTEST_")]:
        monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)


def record(name, real, home, monkeypatch):
    """Run the harness, and keep its logs in `home`."""
    if name not in RUNNABLE:
        log = home / facts(name)["transcript_path"]
        log.parent.mkdir(parents=True)
        shutil.copy(ROOT / f"packages/builder-{name}/tests/transcript.jsonl", log)
        return SimpleNamespace(home=home, env={"HOME": str(home)})
    harness = real(name)
    rig = harness.rig
    requests = [*harness.ask("First request.", SCRIPT)]
    requests += harness.ask("Second request.", [Say("Again.")], resume=True)
    use(monkeypatch, rig.env)
    for folder in {Path(log.path).parent for log in registry.transcript(name).logs()}:
        shutil.copytree(folder, home / folder.relative_to(rig.home), dirs_exist_ok=True)
    env = {key: value.replace(str(rig.home), str(home)) for key, value in rig.env.items()}
    return SimpleNamespace(home=home, env=env, requests=requests, project=str(rig.project))


@pytest.fixture
def written(request, real, runs, tmp_path, tmp_path_factory, monkeypatch):
    """A copy of one harness's logs, with an environment that names only that copy."""
    name, home = request.param, tmp_path / "home"
    (runs / name).mkdir(parents=True, exist_ok=True)
    kept = runs / f"{name}.pickle"
    with locks.held(str(runs / name)):
        if not kept.exists():
            run = record(name, real, tmp_path_factory.mktemp(name), monkeypatch)
            kept.write_bytes(pickle.dumps(run))
    run = pickle.loads(kept.read_bytes())
    shutil.copytree(run.home, home)
    use(monkeypatch, {k: v.replace(str(run.home), str(home)) for k, v in run.env.items()})
    provider = registry.transcript(name)
    logs = sorted(provider.logs(), key=lambda log: bool(provider.summarize(log, None).parent))
    assert logs and all(log.path.startswith(str(home)) for log in logs)
    found = {"log": logs[0], "subagents": logs[1:], "facts": facts(name)}
    return SimpleNamespace(provider=provider, run=run, **found)


class Reader:
    """Reads one log again and again, and stores its place as JSON, as the index does."""

    def __init__(self, written):
        self.provider, self.id, self.path = written.provider, written.log.id, Path(written.log.path)
        self.position, self.summary, self.turns = Position(), None, []

    def read(self, content=None):
        if content is not None:
            self.path.write_bytes(content)
        (log,) = (log for log in self.provider.logs() if log.id == self.id)
        self.summary = self.provider.summarize(log, self.summary).replace(requests=None)
        self.summary.resume = json.loads(json.dumps(self.summary.resume))
        new = list(self.provider.turns(log, self.position))
        self.position.resume = json.loads(json.dumps(self.position.resume))
        answered = [turn for turn in new if not turn.tool or turn.tool.output is not None]
        self.turns = answered if self.position.restarted else self.turns + answered
        return self

    def result(self):
        return self.turns, self.position.skipped, self.summary.replace(resume={})


@each_real
def test_the_summary_has_the_folder_the_request_and_each_token_once(written):
    children = [written.provider.summarize(log, None) for log in written.subagents]
    main = written.provider.summarize(written.log, None)
    assert (main.cwd, main.title, main.parent) == (written.run.project, "First request.", None)
    assert main.model and main.started <= main.updated <= written.log.modified + 1
    shares = [(main, ("", "Child job."))]  # some harnesses keep a subagent in its parent's log
    if children:
        (child,) = children
        assert child.parent == written.log.id and main.started <= child.started <= main.updated
        shares = [(main, ("",)), (child, ("Child job.",))]
    for summary, prompts in shares:
        count = sum(request.subagent in prompts for request in written.run.requests)
        assert (summary.tokens, summary.skipped) == (Tokens(100 * count, 10 * count), 0)
        assert 100 <= summary.context_tokens <= 110


@each_real
def test_the_turns_tell_the_same_story(written):
    turns = Reader(written).read().turns
    assert [t.text for t in turns if t.role == "person"] == ["First request.", "Second request."]
    hello, bad, mcp, *rest = (turn.tool for turn in turns if turn.role == "tool")
    (subagent,) = (call for call in rest if "Child job." in call.input)
    inner = rest[: rest.index(subagent)]  # a harness's wait for the subagent can follow
    assert [call.input for call in inner] == ([] if written.subagents else ["echo child"])
    assert (hello.kind, hello.input, hello.passed) == ("shell", "echo hello", True)
    assert (bad.kind, bad.input, bad.passed) == ("shell", "echo bad; exit 3", False)
    assert hello.output.strip() == "hello" and "bad" in bad.output
    assert mcp.kind == "mcp" and mcp.name.endswith(MCP_TOOL) and "general" in mcp.input
    kind = "shell" if written.facts.get("subagent_is_a_command") else "other"
    assert subagent.kind == kind
    finals = [turn.text for turn in turns if turn.is_final]
    assert (finals[0], finals[-1]) == ("All done.", "Again.")
    assert all(turn.at for turn in turns)


@each_real
def test_no_person_speaks_in_a_subagent(written):
    turns = list(written.provider.turns([*written.subagents, written.log][0], Position()))
    typed = {turn.text for turn in turns if turn.role == "person"}
    assert typed == (set() if written.subagents else {"First request.", "Second request."})
    calls = [turn.tool.input for turn in turns if turn.tool]
    assert calls == ["echo child"] if written.subagents else "echo child" in calls


@each(PROVIDERS)
def test_a_second_reading_gives_nothing_new(written):
    assert Reader(written).read().read().result() == Reader(written).read().result()
    assert written.log in written.provider.logs()


@each(PROVIDERS)
def test_a_log_that_vanishes_is_an_expected_error(written):
    os.remove(written.log.path)
    with pytest.raises((BuilderError, OSError)):
        written.provider.summarize(written.log, None)
    with pytest.raises((BuilderError, OSError)):
        list(written.provider.turns(written.log, Position()))
    assert written.log.id not in [log.id for log in written.provider.logs()]


@each(IN_LINES)
def test_a_log_that_grows_reads_as_one_whole(written):
    reader, content = Reader(written), b""
    for line in reader.path.read_bytes().splitlines(True):
        assert reader.read(content + line[: len(line) // 2]).position.skipped == 1
        content += line
        assert reader.read(content).position.skipped == 0
    assert reader.result() == Reader(written).read().result()


@each(IN_LINES)
def test_a_log_that_shrinks_is_read_again(written):
    reader = Reader(written).read()
    lines = reader.path.read_bytes().splitlines(True)
    assert reader.read(b"".join(lines[: len(lines) // 2])).position.restarted
    assert reader.result() == Reader(written).read().result()


@each(IN_LINES)
def test_bad_lines_are_skipped_and_counted_in_bounded_memory(written):
    clean = Reader(written).read()
    first, *rest = clean.path.read_bytes().splitlines(True)
    unknown = b'{"type": "from_the_future", "payload": {}}\n'
    huge = b'{"text": "' + b"x" * 50_000_000 + b'"}\n'
    clean.path.write_bytes(b"".join([first, first[:40] + b"\n", unknown, b"\xff\0\n", huge, *rest]))
    tracemalloc.start()
    damaged = Reader(written).read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    clean.path.unlink()
    assert (damaged.turns, damaged.summary.tokens) == (clean.turns, clean.summary.tokens)
    assert (damaged.position.skipped, damaged.summary.skipped) == (3, 3)
    assert peak < 25_000_000


@each(IN_LINES)
def test_no_mutation_raises_or_makes_a_split_reading_differ(written):
    rows = [json.loads(line) for line in Path(written.log.path).read_bytes().splitlines()]
    for seed in range(25):
        chance = random.Random(seed)
        changed = (mutated(row, chance) if chance.random() < 0.5 else row for row in rows)
        content = b"".join(
            json.dumps(row, separators=(",", ":")).encode() + b"\n" for row in changed
        )
        split = Reader(written).read(content[: chance.randrange(len(content))]).read(content)
        whole = Reader(written).read()
        assert (split.turns, split.position.skipped) == whole.result()[:2], seed
        assert split.summary.tokens == whole.summary.tokens, seed
        assert all(type(count) is int and count >= 0 for count in whole.summary.tokens or ()), seed
        assert all(isinstance(turn.text, str) for turn in whole.turns), seed
