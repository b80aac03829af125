"""The hooks that `builder init` takes, and those that it names and leaves."""

import json
import random

from builder_core.sync.importing import kinds
from support.syncing import put, snapshot

CLAUDE, CODEX, COPILOT = ".claude/settings.json", ".codex/hooks.json", ".github/hooks/ours.json"
TOP = '"$(git rev-parse --show-toplevel)/'


def group(command, matcher=None, **more):
    handlers = [{"type": "command", "command": command, **more}]
    return {"hooks": handlers, **({"matcher": matcher} if matcher else {})}


def write(machine, name, **events):
    machine.write(name, json.dumps({"hooks": events}, indent=2))


def read(machine, name):
    return (machine.repo / name).read_text("utf-8")


def taken(machine):
    return json.loads(read(machine, "builder.json")).get("hooks", {})


def test_each_shape_of_command_is_taken_and_runs_on_another_harness(machine):
    put(machine, {f"my hooks/{n}.sh": f'#!/bin/sh\necho {n} "$@" >> "$HOME/ran"\n' for n in "abcd"})
    (machine.bin / "builder").symlink_to(machine.launcher)
    groups = [
        group(TOP + 'my hooks/a.sh"', "Bash", timeout=5000),
        group('"${CLAUDE_PROJECT_DIR:-.}/my hooks/b.sh" x', "Read|Bash"),
        group('sh "$CLAUDE_PROJECT_DIR"/"my hooks"/c.sh'),
        group("sh", args=["${CLAUDE_PROJECT_DIR}/my hooks/d.sh", "it's $5"]),
        group('echo inline >> "$HOME/ran"'),
        group('echo never >> "$HOME/ran"', "Edit"),
    ]
    write(machine, CLAUDE, PreToolUse=groups, Stop=groups[2:3], Notification=groups[2:3])
    assert "not taken" not in machine.tooling("init", "--harness", "claude,codex").stdout
    assert list(taken(machine))[-2:] == ["c-stop", "c-Notification"]
    before = read(machine, CLAUDE)
    machine.tooling("sync")
    assert read(machine, CLAUDE) == before
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": str(machine.repo)}
    payload = json.dumps({**call, "hook_event_name": "PreToolUse", "turn_id": "1"})
    for entry in json.loads(read(machine, CODEX))["hooks"]["PreToolUse"]:
        machine.run("sh", "-c", entry["hooks"][0]["command"], stdin=payload)
    ran = (machine.home / "ran").read_text("utf-8").splitlines()
    assert ran == ["a", "b x", "c", "d it's $5", "inline"]


def test_one_job_in_three_files_is_one_hook_and_an_edit_replaces_each(machine):
    put(machine, dict.fromkeys([".claude/guard.sh", ".codex/guard.sh", "new.sh"], "#!/bin/sh\n"))
    write(machine, CLAUDE, PreToolUse=[group(".claude/guard.sh claude", "Edit|Write")])
    write(machine, CODEX, PreToolUse=[group(f'bash {TOP}.codex/guard.sh" codex', "apply_patch")])
    own = [
        {"bash": "./.claude/guard.sh", "timeoutSec": 9},
        {"bash": "make docs", "timeoutSec": "7"},
    ]
    write(machine, COPILOT, preToolUse=own[:1], agentStop=own[1:])
    before = snapshot(machine.repo)
    assert f"{CODEX} keeps its own form of guard" in machine.tooling("init").stdout
    docs = {"on": "agentStop", "run": "make docs", "timeout": 7, "written_for": "copilot"}
    assert taken(machine).keys() == {"guard", "make-docs"} and taken(machine)["make-docs"] == docs
    machine.tooling("sync")
    assert [read(machine, name).count("guard.sh") for name in (CLAUDE, CODEX, COPILOT)] == [1, 1, 1]
    assert not (machine.repo / ".github/hooks/builder.json").exists()
    machine.write("builder.json", read(machine, "builder.json").replace(".claude/guard", "./new"))
    machine.tooling("sync")
    assert not any("guard.sh" in read(machine, name) for name in (CLAUDE, CODEX, COPILOT))
    assert all("new.sh" in read(machine, n) for n in (CLAUDE, CODEX, ".github/hooks/builder.json"))
    machine.tooling("sync", "--remove")
    (machine.repo / "builder.json").unlink()
    assert snapshot(machine.repo) == before


def test_an_entry_that_another_harness_would_run_too_becomes_builders_at_once(machine):
    write(machine, CLAUDE, Stop=[group("make docs")])
    machine.tooling("init", "--harness", "claude,copilot")
    machine.tooling("sync")
    (entry,) = json.loads(read(machine, CLAUDE))["hooks"]["Stop"]
    assert ".builder/hook" in entry["hooks"][0]["command"]
    machine.tooling("sync", "--check")


def test_each_hook_that_stays_is_named_with_its_reason(machine):
    token = "ghp_" + "a1B2" * 9
    asks = {"hooks": [{"type": "prompt", "prompt": "Done?"}]}
    write(machine, CLAUDE, Stop=[asks, group(TOP + 'gone.sh"'), group(f"tell {token}"), 5])
    write(machine, COPILOT, agentStop=[{"powershell": "dir"}])
    write(machine, ".gemini/settings.json", AfterTool=[group("true")])
    toml = "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'true'\n"
    put(
        machine,
        {".cursor/hooks.json": "{", ".opencode/plugin/a.ts": "", ".codex/config.toml": toml},
    )
    said = machine.tooling("init").stdout
    assert said.count("not taken") == 9 and token[4:] not in said and not taken(machine)
    for words in (
        'type is "prompt"',
        "gone.sh is not there",
        "secret",
        "POSIX",
        "TOML",
        "not JSON",
    ):
        assert words in said


def test_nothing_is_taken_from_a_file_that_sync_could_not_edit(machine):
    write(machine, machine.home / "mine.json", Stop=[group("make mine")])
    machine.write(CODEX, '{"hooks": {"Stop": [], "Stop": [{"hooks": [{"command": "make"}]}]}}')
    (machine.repo / ".claude").mkdir()
    (machine.repo / CLAUDE).symlink_to(machine.home / "mine.json")
    said = machine.tooling("init").stdout
    assert "leads out" in said and '"Stop" is there twice' in said and not taken(machine)


def test_no_value_in_a_hooks_file_stops_the_import(tmp_path):
    pick = random.Random(7)
    keys = ["hooks", "x_y", "command", "bash", "matcher", "timeout", "args", "type", "cwd"]
    leaves = [None, 0, -1, 1e99, True, "", "a.sh", "'", "\0", "\ud800", "../x.sh", "command"]

    def value(depth):
        if depth == 0 or pick.random() < 0.2:
            return pick.choice(leaves)
        inner = {pick.choice(keys): value(depth - 1) for _ in range(3)}
        return pick.choice([inner, [{"command": "ls", **inner}]])

    for name in (CLAUDE, COPILOT, ".vscode/mcp.json"):
        (tmp_path / name).parent.mkdir(parents=True)
    for _ in range(60):
        for name in (CLAUDE, COPILOT, ".vscode/mcp.json"):
            fields = {"hooks": {"Stop": value(2), "b": value(3)}, "servers": {"a": value(2)}}
            (tmp_path / name).write_text(json.dumps(fields), "utf-8")
        fields, notes = kinds.collect(str(tmp_path))
        assert notes and all(hook["written_for"] for hook in fields["hooks"].values())


def test_a_job_that_names_its_harness_in_an_option_runs_once_on_each(machine):
    put(machine, {"log.sh": '#!/bin/sh\necho "$@" >> "$HOME/ran"\n'})
    (machine.bin / "builder").symlink_to(machine.launcher)
    write(machine, CLAUDE, Stop=[group("sh log.sh --tool=claude")])
    write(machine, CODEX, Stop=[group("sh log.sh --tool=codex"), group("sh log.sh --fast")])
    write(machine, COPILOT, agentStop=[{"bash": "IN_CLI=1 sh log.sh --copilot-cli"}])
    before = snapshot(machine.repo)
    machine.tooling("init")
    runs = [hook["run"] for hook in taken(machine).values()]
    assert runs == ["sh log.sh --tool=claude", "sh log.sh --fast"]
    machine.tooling("sync")
    assert read(machine, COPILOT).encode() == before[COPILOT][0]
    shared = json.loads(read(machine, CLAUDE))["hooks"]["Stop"][0]["hooks"][0]["command"]
    for sign in ("timestamp", "prompt_id"):  # Copilot runs Claude Code's file too
        machine.run("sh", "-c", shared, stdin=json.dumps({sign: "1", "cwd": str(machine.repo)}))
    assert (machine.home / "ran").read_text("utf-8") == "--tool=claude\n"
    machine.tooling("sync", "--check")
    machine.tooling("sync", "--remove")
    (machine.repo / "builder.json").unlink()
    assert snapshot(machine.repo) == before
