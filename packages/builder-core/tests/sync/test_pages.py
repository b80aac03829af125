"""Scoped rules, subagents and commands, through `builder init` and `builder sync`."""

import json
import random

import pytest
import tomli
import yaml

from builder_core.text import front_matter
from support.machine import commit
from support.syncing import put, snapshot
from support.teams import Team

ALL = ["claude", "codex", "copilot", "cursor", "opencode"]
FOLDERS = {"scoped_rules": "ai/rules", "subagents": "ai/agents", "commands": "ai/commands"}
AUDIT = '---\ndescription: Use it: say "why"\ntools: Read, Grep\n---\nFind """faults\\.\n'
SOURCES = {
    "ai/rules/db.md": "---\npaths:\n  - 'db/*.{sql,py}' # both\n  - x/**\n---\nNo drops.\n",
    "ai/agents/audit.md": AUDIT,
    "ai/agents/README.md": "Ours.\n",
    "ai/commands/cut/tag.md": "---\ndescription: >\n  Cut\n  one.\n---\nTag $ARGUMENTS.\n",
}


def set_up(machine, harnesses=ALL, sources=SOURCES, **fields):
    put(machine, {**sources, "builder.json": json.dumps({"harnesses": harnesses, **fields})})


def page(machine, name):
    _, front, body = (machine.repo / name).read_text().split("---\n", 2)
    return yaml.safe_load(front), body.strip()


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_each_harness_gets_its_form_and_each_loss_is_named(machine, saved):
    set_up(machine, sources={name: saved(text) for name, text in SOURCES.items()}, **FOLDERS)
    before = snapshot(machine.repo)
    said = machine.tooling("sync").stdout
    about, body = 'Use it: say "why"', 'Find """faults\\.'
    assert page(machine, ".claude/agents/audit.md")[0]["tools"] == "Read, Grep"
    assert page(machine, ".opencode/agents/audit.md") == (
        {"description": about, "mode": "subagent", "permission": {"edit": "deny"}},
        body,
    )
    assert tomli.loads((machine.repo / ".codex/agents/audit.toml").read_text()) == {
        "name": "audit",
        "description": about,
        "sandbox_mode": "read-only",
        "developer_instructions": f"{body}\n",
    }
    assert page(machine, ".claude/rules/db.md")[0] == {"paths": ["db/*.{sql,py}", "x/**"]}
    assert "\nglobs: db/*.sql,db/*.py,x/**\n" in (machine.repo / ".cursor/rules/db.mdc").read_text()
    assert page(machine, ".opencode/commands/cut/tag.md")[0] == {"description": "Cut one."}
    assert (machine.repo / ".cursor/commands/cut/tag.md").read_text() == "Tag $ARGUMENTS.\n"
    assert not (machine.repo / ".github").exists()  # Copilot reads Claude Code's folders
    assert "no form for scoped rules" in said and "audit lacks these fields: tools" in said
    assert "README" not in said and "Nothing to change" in machine.tooling("sync").stdout
    machine.tooling("sync", "--remove")
    assert snapshot(machine.repo) == before


def test_copilot_alone_gets_its_own_folders(machine):
    set_up(machine, ["copilot"], **FOLDERS)
    machine.tooling("sync")
    rule = page(machine, ".github/instructions/db.instructions.md")
    assert rule == ({"applyTo": "db/*.sql,db/*.py,x/**"}, "No drops.")
    assert "edit" not in page(machine, ".github/agents/audit.agent.md")[0]["tools"]


def test_a_rule_that_one_harness_gets_twice_is_named(machine):
    rule = {".github/instructions/db.instructions.md": "---\napplyTo: '**'\n---\nNo drops.\n"}
    set_up(machine, sources=rule, scoped_rules=".github/instructions")
    assert "It gets db twice" in machine.tooling("sync").stdout


def test_init_takes_each_folder_where_it_is_and_a_copy_is_no_source(machine):
    by_hand = {
        ".claude/agents/audit.md": AUDIT,
        ".claude/agents/both.md": "---\ndescription: One.\n---\nOne.\n",
        ".codex/agents/both.toml": 'description = "Two."\ndeveloper_instructions = "Two."\n',
        ".codex/agents/map.toml": 'description = "Map."\nmodel = "m"\ndeveloper_instructions = "M"',
        ".cursor/rules/ts.mdc": "---\ndescription:\nglobs: *.ts, *.tsx\nalwaysApply: false\n---\nT",
        ".cursor/rules/all.mdc": "---\nglobs: *.ts\nalwaysApply: true\n---\nAlways.\n",
        ".cursor/rules/asked.mdc": "---\ndescription: Rare.\nalwaysApply: false\n---\nRare.\n",
        ".claude/commands/open.md": "---\ndescription: Oops\n",
    }
    put(machine, by_hand)
    said = machine.tooling("init", "--yes", "--harness", "claude,codex,cursor").stdout
    assert "asked.mdc in .cursor/rules, because it has no paths" in said
    assert "open.md in .claude/commands, because its front" in said
    before = snapshot(machine.repo)
    machine.tooling("sync")
    assert page(machine, ".claude/rules/ts.md")[0] == {"paths": ["*.ts", "*.tsx"]}
    assert (machine.repo / ".claude/rules/all.md").read_text() == "Always.\n"
    assert not (machine.repo / ".claude/rules/asked.md").exists()
    assert page(machine, ".claude/agents/map.md") == ({"name": "map", "description": "Map."}, "M")
    machine.tooling("sync", "--check")
    machine.tooling("sync", "--remove")
    assert snapshot(machine.repo) == before
    machine.tooling("sync")
    machine.write(".claude/agents/audit.md", AUDIT + "More.\n")
    (machine.repo / ".codex/agents/map.toml").unlink()
    machine.tooling("sync")
    assert "More." in (machine.repo / ".codex/agents/audit.toml").read_text()
    assert not (machine.repo / ".claude/agents/map.md").exists()


def test_git_ignores_each_copy_of_a_page_that_it_ignores(machine):
    set_up(machine, sources={**SOURCES, ".gitignore": "audit.md\n"}, subagents="ai/agents")
    machine.tooling("sync")
    assert (machine.repo / ".codex/agents/audit.toml").exists()
    assert "audit" not in machine.git("status", "--porcelain", "-uall")


@pytest.mark.parametrize(("given", "words"), [("gone", "no folder gone"), (3, '"scoped_rules"')])
def test_a_wrong_folder_is_named(machine, given, words):
    set_up(machine, scoped_rules=given)
    assert words in machine.tooling("sync", code=1).stderr


def test_a_pack_ships_pages_and_new_powers_wait_for_an_install(machine):
    team = Team(machine)
    team.publish(SOURCES, **FOLDERS)
    put(machine, {".claude/rules/db.md": "Mine.\n"})
    team.consumer(machine.repo)
    assert "Your own .claude/rules/db.md wins" in team.run("install")
    commit(machine)
    assert (machine.repo / ".codex/agents/audit.toml").exists()
    assert "agents/" not in machine.git("ls-files")
    plain = "---\ndescription: New.\n---\nLook.\n"
    runs = {"ai/agents/audit.md": plain, "ai/commands/run.md": "!`touch x`\n"}
    team.publish({"ai/agents/new.md": plain, **runs})
    team.run("refresh", "--root", str(machine.repo))
    assert (machine.repo / ".claude/agents/new.md").exists()
    assert "tools" in page(machine, ".claude/agents/audit.md")[0]
    assert not (machine.repo / ".claude/commands/run.md").exists()
    assert machine.git("status", "--porcelain") == ""
    assert "new file ai/commands/run.md" in team.run("install")
    assert (machine.repo / ".claude/commands/run.md").exists()


def test_a_written_value_reads_back_here_and_in_yaml():
    dice = random.Random(21)
    for _ in range(500):
        texts = [
            "".join(dice.choices("a \"'\\#:,{}[]*-\n\t\x85\x7f\u200dé\U0001f3a8", k=6))
            for _ in range(3)
        ]
        given = {"one": texts[0], "some": texts[1:]}
        text = front_matter.joined({k: front_matter.written(v) for k, v in given.items()}, "Body")
        fields, body = front_matter.split(text)
        found = {
            "one": front_matter.scalar(fields["one"]),
            "some": front_matter.items(fields["some"]),
        }
        assert (found, body) == (given, "Body")
        assert next(yaml.safe_load_all(text)) == given
