"""Each harness gets the guidance once. tests/real/test_once.py counts it in real requests."""

import json

import pytest

from support.syncing import put, snapshot

TEXT = "# Shop\n\nPrices are whole cents.\nPlan first.\n"


def start(machine, files, harnesses="claude,codex,copilot,opencode", *words):
    put(machine, files)
    said = machine.tooling("init", "--yes", "--harness", harnesses, *words).stdout
    before = snapshot(machine.repo)
    machine.tooling("sync")
    said += machine.tooling("sync").stdout
    assert "Nothing to change" in said
    return said, before


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n")])
def test_the_only_file_is_the_source_and_an_edit_follows(machine, text):
    said, before = start(machine, {"CLAUDE.md": text})
    assert "note:" not in said and (machine.repo / "AGENTS.md").read_bytes() == text.encode()
    machine.tooling("sync", "--remove")
    assert snapshot(machine.repo) == before
    machine.tooling("sync")
    machine.write("CLAUDE.md", "New.\n")
    machine.write("builder.json", json.dumps({"harnesses": ["codex"], "guidance": "CLAUDE.md"}))
    machine.tooling("sync")
    assert (machine.repo / "AGENTS.md").read_text() == "New.\n"
    machine.write("AGENTS.md", "Mine.\n")
    assert "hand-edited: AGENTS.md" in machine.tooling("sync", code=1).stderr


def test_a_hidden_file_is_listed_until_it_is_gone(machine):
    files = {"CLAUDE.md": TEXT, "team.md": "Team.\n", "opencode.json": '{"instructions": ["a"]}'}
    start(machine, files, "opencode", "--guidance", "team.md")
    config = machine.repo / "opencode.json"
    assert json.loads(config.read_text())["instructions"] == ["a", "CLAUDE.md"]
    (machine.repo / "CLAUDE.md").unlink()
    machine.tooling("sync")
    assert config.read_text() == files["opencode.json"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"CLAUDE.md": "@AGENTS.md\n"}, "a second time through CLAUDE.md"),
        ({"CLAUDE.md": TEXT.replace("first", "last")}, "CLAUDE.md is a changed copy"),
        ({"GEMINI.md": "Other.\n"}, "the guidance in GEMINI.md, because AGENTS.md is the source"),
        ({"GEMINI.md": TEXT + "More.\n"}, "twice: from AGENTS.md and from GEMINI.md"),
    ],
)
def test_each_double_and_each_file_that_stays_is_named(machine, files, words):
    said, _ = start(machine, {"AGENTS.md": TEXT, **files})
    assert words in said
    assert (machine.repo / ".claude/CLAUDE.md").exists() == ("CLAUDE.md" not in files)
