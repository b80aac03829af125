"""`builder init`, through the command."""

import json
import os
import pty
import subprocess
import sys

from support.syncing import BY_HAND, put, snapshot


def spec(machine):
    return json.loads((machine.repo / "builder.json").read_text("utf-8"))


def test_it_proposes_what_it_finds_and_sync_then_only_adds(machine):
    put(machine, {**BY_HAND, "Makefile": "test:\n\ttrue\n"})
    before = snapshot(machine.repo)
    said = machine.tooling("init").stdout
    assert spec(machine) == {
        "harnesses": ["claude", "codex", "cursor", "opencode"],
        "checks": {"test": "make test"},
        "mcp": {"stock": {"command": "stock-mcp", "args": ["-r"]}},
        "hooks": {"tidy": {"on": "post-tool", "tool": "edit", "run": "scripts/tidy.sh"}},
    }
    assert "not taken: old in opencode.jsonc, because it is turned off" in said
    machine.tooling("sync")
    after = snapshot(machine.repo)
    assert all(after[name] == before[name] for name in (".claude/settings.json", ".mcp.json"))
    assert b"scripts/tidy.sh" in after[".codex/hooks.json"][0]


def test_a_conflict_and_a_secret_stay_where_they_are(machine):
    token = "ghp_" + "a1B2" * 9
    servers = {"db": {"command": "one"}, "hub": {"command": "hub", "env": {"API_TOKEN": token}}}
    machine.write(".mcp.json", json.dumps({"mcpServers": servers}))
    machine.write(".codex/config.toml", "[mcp_servers.db]\ncommand = 'two'\n")
    said = machine.tooling("init", "--harness", "claude").stdout
    assert "conflict: the MCP server db differs in .mcp.json and .codex/config.toml" in said
    assert "seems to hold a secret" in said and token not in said
    assert spec(machine) == {"harnesses": ["claude"]}


def test_a_variable_hides_no_secret_beside_it_and_a_lost_setting_is_named(machine):
    servers = {
        "leak": {"command": "x", "args": ["${HOME}", "--token", "hunter2"]},
        "safe": {"command": "x", "args": ["--token", "${T}", "pg://me:${P}@db/a"], "cwd": "db"},
        "web": {"url": "https://a.example?key=${K}", "headers": {"Authorization": "Token ${T}"}},
    }
    machine.write(".mcp.json", json.dumps({"mcpServers": servers}))
    said = machine.tooling("init", "--harness", "claude").stdout
    assert said.count("only .mcp.json keeps cwd of the MCP server safe") == 1
    assert list(spec(machine)["mcp"]) == ["safe", "web"]


def test_flags_replace_each_question_and_a_second_run_only_adds(machine):
    put(machine, BY_HAND)
    machine.write("builder.json", '{\r\n\t"commits": "conventional"\r\n}\r\n')
    machine.tooling("init", "--harness", "Codex,cursor", "--no-import", "--check", 'a=echo "x=1"')
    first = (machine.repo / "builder.json").read_bytes()
    assert first.startswith(b'{\r\n\t"commits": "conventional",\r\n\t"harnesses": [')
    assert spec(machine)["checks"] == {"a": 'echo "x=1"'} and "mcp" not in spec(machine)
    said = machine.tooling("init", "--harness", "claude", "--no-import").stdout
    assert 'has "harnesses" already' in said
    assert (machine.repo / "builder.json").read_bytes() == first


def test_with_no_harness_or_a_wrong_one_it_writes_nothing(machine):
    assert "--harness" in machine.tooling("init", code=1).stderr
    assert "codex" in machine.tooling("init", "--harness", "kodex", code=1).stderr
    assert snapshot(machine.repo) == {}


def test_in_a_terminal_it_asks(machine):
    put(machine, BY_HAND)
    person, terminal = pty.openpty()
    os.write(person, b"codex\nn\n\n")
    command = [sys.executable, "-m", "builder_core", "init"]
    subprocess.run(command, stdin=terminal, cwd=machine.repo, env=machine.env, check=True)
    os.close(person), os.close(terminal)
    assert spec(machine)["harnesses"] == ["codex"] and list(spec(machine)) == ["harnesses", "hooks"]
