"""`builder init`, through the command."""

import json
import os
import pty
import subprocess
import sys

import pytest

from support.syncing import BY_HAND, put, snapshot


def spec(machine):
    return json.loads((machine.repo / "builder.json").read_text("utf-8"))


def test_it_proposes_what_it_finds_and_sync_then_spreads_it(machine):
    put(machine, {**BY_HAND, "Makefile": "test:\n\ttrue\n"})
    before = snapshot(machine.repo)
    said = machine.tooling("init").stdout
    tidy = {"on": "post-tool", "run": "scripts/tidy.sh", "matcher": "Edit|Write"}
    assert spec(machine) == {
        "guidance": "AGENTS.md",
        "harnesses": ["claude", "codex", "cursor", "opencode"],
        "checks": {"test": "make test"},
        "mcp": {"stock": {"command": "stock-mcp", "args": ["-r"]}},
        "hooks": {"tidy": {**tidy, "written_for": "claude"}},
    }
    assert "not taken: old in opencode.jsonc, because it is turned off" in said
    machine.tooling("sync")
    after = snapshot(machine.repo)
    assert after[".mcp.json"] == before[".mcp.json"]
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
    os.write(person, b"codex\nn\n\nn\n")
    command = [sys.executable, "-m", "builder_core", "init"]
    subprocess.run(command, stdin=terminal, cwd=machine.repo, env=machine.env, check=True)
    os.close(person), os.close(terminal)
    assert spec(machine)["harnesses"] == ["codex"] and list(spec(machine)) == ["harnesses", "hooks"]


@pytest.mark.parametrize(
    ("texts", "command"),
    [
        ({"bun.lock": ""}, "bun run test"),
        ({"package.json": '{"packageManager": "pnpm@9", "scripts": {"test": "x"}}'}, "pnpm test"),
        ({"package.json": '{"scripts": {"a": "echo \\"}\\"", "test": "x"}}'}, "npm test"),
        ({"Makefile": "test := 1\n", "yarn.lock": ""}, "yarn test"),
        (
            {
                "package.json": '{"scripts": {}, "b": {"test": "x"}}',
                "pytest.ini": "",
                "pdm.lock": "",
            },
            "pdm run pytest -q",
        ),
    ],
)
def test_a_check_uses_the_projects_package_manager_and_is_shown(machine, texts, command):
    put(machine, {"package.json": '{"scripts": {"test": "x"}}', **texts})
    assert f"test ({command})" in machine.tooling("init", "--harness", "codex").stdout
    assert spec(machine)["checks"] == {"test": command}


def test_with_nothing_to_sync_only_builder_json_is_written(machine):
    machine.tooling("init", "--harness", "claude,codex,cursor,opencode,copilot")
    machine.tooling("sync")
    assert list(snapshot(machine.repo)) == ["builder.json"]


@pytest.mark.parametrize("file", [".opencode/opencode.json", ".opencode/opencode.jsonc"])
def test_it_takes_the_servers_in_the_folder_of_opencode(machine, file):
    db = {"type": "local", "command": ["db", "{env:DB}"]}
    machine.write(file, "\ufeff// ours\r\n" + json.dumps({"mcp": {"db": db}}))
    before = snapshot(machine.repo)[file]
    assert "not taken" not in machine.tooling("init", "--harness", "claude,opencode").stdout
    assert spec(machine)["mcp"] == {"db": {"command": "db", "args": ["${DB}"]}}
    machine.tooling("sync")
    after = snapshot(machine.repo)
    assert after[file] == before and b'"db"' in after[".mcp.json"][0]


def test_it_takes_the_servers_of_vs_code_and_names_each_that_it_leaves(machine):
    servers = {
        "acme/docs": {"command": "node", "args": ["${workspaceFolder}/d.js", "${env:LANG}"]},
        "hub": {"url": "https://a.example", "headers": {"Authorization": "Bearer ${input:my-key}"}},
        "old": {"type": "sse", "url": "https://b.example"},
        "odd": {"command": "${config:python.path}"},
        "db": {"command": "two"},
    }
    machine.write(".vscode/mcp.json", "\ufeff// ours\r\n" + json.dumps({"servers": servers}))
    machine.write(".mcp.json", '{"mcpServers": {"db": {"command": "one"}}, "servers": {"a": {}}}')
    said = machine.tooling("init").stdout
    assert spec(machine)["harnesses"] == ["copilot"]
    assert spec(machine)["mcp"] == {
        "db": {"command": "one"},
        "docs": {"command": "node", "args": ["./d.js", "${LANG}"]},
        "hub": {"url": "https://a.example", "headers": {"Authorization": "Bearer ${MY_KEY}"}},
        "old": {"url": "https://b.example", "sse": True},
    }
    for words in ("set MY_KEY", "is now docs", "${config:", "has another", '"servers"'):
        assert words in said
    machine.tooling("sync")
    assert "differs" not in machine.tooling("init").stdout


def test_skills_stay_where_they_are_and_each_harness_gets_each_once(machine):
    pages = {".claude/skills/a": "1", ".claude/skills/b": "2", ".claude/skills/both": "3"}
    pages.update({".agents/skills/c": "4", ".agents/skills/both": "5", ".claude/skills/mine": "6"})
    put(machine, {f"{folder}/SKILL.md": text for folder, text in pages.items()})
    put(machine, {".claude/skills/low/skill.md": "7", ".gitignore": "mine/\n"})
    before = snapshot(machine.repo)
    said = machine.tooling("init", "--harness", "claude,codex,opencode").stdout
    assert "low in .claude/skills, because it has no SKILL.md" in said
    assert "mine in .claude/skills, because git ignores it" in said
    machine.tooling("sync")
    new = {name for name in snapshot(machine.repo).keys() - before if name.endswith("SKILL.md")}
    copies = (".agents/skills/a", ".agents/skills/b", ".claude/skills/c")
    assert new == {f"{folder}/SKILL.md" for folder in copies}
    machine.tooling("sync", "--check")
    machine.write(".agents/skills/c/SKILL.md", "8")
    machine.tooling("sync")
    assert (machine.repo / ".claude/skills/c/SKILL.md").read_text("utf-8") == "8"
    machine.write(".agents/skills/c/SKILL.md", "4")
    machine.tooling("sync", "--remove")
    (machine.repo / "builder.json").unlink()
    assert snapshot(machine.repo) == before


def test_it_names_a_teams_pack_and_leaves_the_harnesses_to_it(machine):
    url = "https://me:hunter2@git.example/pack.git"
    assert "hunter2" not in machine.tooling("init", "--team", url, code=2).stderr
    assert "--team" in machine.tooling("init", "--ref", "v1", code=1).stderr
    said = machine.tooling("init", "--team", "git@git.example:pack.git", "--ref", "v1").stdout
    assert spec(machine) == {"team": {"url": "git@git.example:pack.git", "ref": "v1"}}
    assert "Next: `builder team install`" in said


def test_a_default_and_sse_go_to_each_harness_that_has_a_form_for_them(machine):
    servers = {
        "key": {"command": "x", "env": {"API_KEY": "${API_KEY:-}"}},
        "port": {"command": "x", "args": ["${PORT:-3000}"]},
        "old": {"type": "sse", "url": "https://a.example"},
        "leak": {"command": "x", "env": {"API_KEY": "${API_KEY:-hunter2}"}},
    }
    machine.write(".mcp.json", json.dumps({"mcpServers": servers}))
    theirs = {"old": {"url": "https://a.example"}, "sh": {"command": "sh", "args": ["${A:-b}"]}}
    machine.write(".cursor/mcp.json", json.dumps({"mcpServers": theirs}))
    before = snapshot(machine.repo)
    said = machine.tooling("init", "--harness", "claude,codex,cursor,opencode").stdout
    assert list(spec(machine)["mcp"]) == ["key", "port", "old"] and "hunter2" not in said
    said = machine.tooling("sync").stdout
    assert said.count("the default of PORT") == 3 and said.count("no SSE") == 1
    after = snapshot(machine.repo)
    assert after[".mcp.json"] == before[".mcp.json"]
    assert b'env_vars = [\n    "API_KEY"' in after[".codex/config.toml"][0]
    assert json.loads(after["opencode.json"][0])["mcp"] == {
        "key": {"type": "local", "command": ["x"], "environment": {"API_KEY": "{env:API_KEY}"}},
        "old": {"type": "remote", "url": "https://a.example"},
    }
    text = after["builder.json"][0].decode().replace("3000", "4000").replace("a.ex", "b.ex")
    machine.write("builder.json", text)
    machine.tooling("sync")
    now = json.loads((machine.repo / ".mcp.json").read_text("utf-8"))["mcpServers"]
    assert now["port"]["args"] == ["${PORT:-4000}"]
    assert now["old"] == {"type": "sse", "url": "https://b.example"}
    machine.tooling("sync", "--remove")
    (machine.repo / "builder.json").unlink()
    assert snapshot(machine.repo) == before


def test_it_names_what_it_does_not_read_and_gives_each_reason_once(machine):
    inner = '{"mcp": {"a": {"url": "https://a.example"}}, "permission": {"edit": "deny"}}'
    unread = (".github/chatmodes", ".codex/agents", ".agents/rules")
    put(machine, {f"{folder}/a.md": "Hi." for folder in unread})
    put(machine, {f".claude/agents/{n}.md": "Hi." for n in "abcde"})
    machine.write(".claude/agents/good.md", "---\ndescription: Good.\n---\nHi.")
    put(machine, {".other/settings.json": inner, ".cursorrules": "Hi."})
    put(machine, {".claude/skills/git/push/SKILL.md": "Hi.", ".claude/rules/a.md": "Hi."})
    machine.write(".claude/settings.local.json", '{"permissions": {"allow": ["Read"], "ask": []}}')
    (machine.repo / ".claude/skills/gone").symlink_to("nowhere")
    said = machine.tooling("init", "--harness", "claude,cursor").stdout
    for words in (
        *(f"the Markdown files in {folder}," for folder in unread),
        *(f"the {what} in .other/settings.json" for what in ("servers", "permissions")),
        "the guidance in .cursorrules",
        "a.md, b.md, c.md, d.md, e.md in .claude/agents, because a subagent needs a description",
        'add .claude/skills/git to "skills"',
        "leads nowhere",
    ):
        assert words in said
    assert said.count("not taken") == 9
    assert ".claude/agents/a.md and 4 more: a subagent needs" in machine.tooling("sync").stdout
    assert machine.tooling("init").stdout.count("not taken") == 9


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_file_in_another_encoding_is_named_as_that(machine, encoding):
    (machine.repo / ".mcp.json").write_text('{"mcpServers": {"a": {"command": "café"}}}', encoding)
    assert "it is not UTF-8 text" in machine.tooling("init", "--harness", "claude").stdout
