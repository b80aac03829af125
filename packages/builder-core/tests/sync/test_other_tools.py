"""sync beside a formatter and other editors. Each expected layout is that of Prettier 3.10."""

import json

import pytest
import tomli

from support.machine import commit
from support.syncing import put, set_up, snapshot

ROUGH = "Team\n====\nUse *whole* cents.\n* a\n\n|a|b|\n|-|-|\n\n~~~js\nf({a:'x'})\n~~~\n"
NEAT = (
    "# Team\n\nUse _whole_ cents.\n\n- a\n\n| a   | b   |\n| --- | --- |\n\n"
    '```js\nf({ a: "x" });\n```\n'
)
COPIES = ("AGENTS.md", ".claude/skills/shipit/SKILL.md")


def text(machine, name):
    return (machine.repo / name).read_text("utf-8")


def change(machine, old, new, *names):
    for name in names:
        assert old in text(machine, name)
        machine.write(name, text(machine, name).replace(old, new))


def test_what_it_writes_has_prettiers_layout(machine):
    put(machine, {".claude/settings.json": '{ "permissions": { "deny": ["Bash(x)"] } }\n'})
    limits = {"deny": {"commands": ["a" * 56]}, "ask": {"commands": ["rm *"]}}
    set_up(machine, harnesses=["claude"], hooks=None, permissions=limits)
    before = snapshot(machine.repo)
    machine.tooling("sync")
    assert text(machine, ".claude/settings.json") == (
        f'{{\n  "permissions": {{\n    "deny": [\n      "Bash(x)",\n      "Bash({"a" * 56})"\n'
        '    ],\n    "ask": ["Bash(rm *)"]\n  }\n}\n'
    )
    assert '"args": ["--read-only"],\n' in text(machine, ".mcp.json")
    assert '"containers": [[], ["mcpServers"]],\n' in text(machine, ".builder/sync.json")
    assert text(machine, "CLAUDE.md").endswith("-->\n\n@AGENTS.md\n\n<!-- builder:end -->\n")
    machine.tooling("sync", "--remove")
    assert snapshot(machine.repo) == before


@pytest.mark.parametrize("formats_sources", [False, True])
def test_a_formatters_rewrite_is_no_hand_edit(machine, formats_sources):
    sources = ("docs/agents.md", "agent-skills/shipit/SKILL.md")
    set_up(machine, harnesses=["claude"])
    put(machine, dict.fromkeys(sources, ROUGH))
    machine.tooling("sync")
    machine.tooling("team", "install")
    change(machine, ROUGH, NEAT, *COPIES, *(sources if formats_sources else ()))
    machine.tooling("sync", "--check")
    commit(machine)  # through the gate on managed blocks
    change(machine, "cents", "euros", *sources)
    machine.tooling("sync")
    change(machine, "euros", "pounds", *COPIES)
    said = machine.tooling("sync", code=1).stderr
    assert all(f"hand-edited: {name}" in said for name in COPIES)


def test_a_block_of_the_first_release_outlives_a_formatter(machine, released):
    set_up(machine, harnesses=["claude"])
    put(machine, {"docs/agents.md": ROUGH, "agent-skills/shipit/SKILL.md": ROUGH})
    released("sync")
    machine.tooling("sync", "--check")
    change(machine, ROUGH, NEAT, *COPIES)
    machine.tooling("sync")
    released("sync", "--remove", "--force")
    assert not (machine.repo / "AGENTS.md").exists()


def test_servers_go_into_an_inline_table_and_pass_the_gate(machine):
    mine = "mcp_servers = { a = { command = 'x' } }  # short\n"
    machine.write(".codex/config.toml", mine)
    set_up(machine, harnesses=["codex"], mcp={"db": {"command": 'say "hi"'}})
    machine.tooling("sync")
    machine.tooling("team", "install")
    assert text(machine, ".codex/config.toml") == mine.replace(
        "} }", r'}, db = { command = "say \"hi\"" } }'
    )
    commit(machine)
    set_up(machine, harnesses=["codex"], mcp={"db": {"command": "two"}})
    machine.tooling("sync")
    assert tomli.loads(text(machine, ".codex/config.toml"))["mcp_servers"]["db"]["command"] == "two"
    change(machine, "two", "mine", ".codex/config.toml")
    assert "hand-edited: .codex/config.toml" in machine.tooling("sync", code=1).stderr
    machine.tooling("sync", "--remove", "--force")
    assert text(machine, ".codex/config.toml") == mine


def test_a_doubled_byte_order_mark_breaks_no_block(machine):
    set_up(machine, harnesses=["codex"])
    machine.tooling("sync")
    for name in ("AGENTS.md", ".codex/config.toml", ".codex/hooks.json", ".builder/sync.json"):
        machine.write(name, "\ufeff\ufeff" + text(machine, name))
    assert json.loads(machine.tooling("sync", "--check", "--json").stdout)["drift"] == []
