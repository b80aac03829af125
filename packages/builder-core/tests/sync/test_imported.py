"""What `builder init` imported is builder's: an edit reaches it, and `--remove` gives it back."""

import json

import pytest
import tomli

from builder_core.text import jsonc
from support.machine import commit
from support.syncing import BY_HAND, put, snapshot

OWN = (".mcp.json", ".codex/config.toml", ".claude/settings.json")


def text(machine, name):
    return (machine.repo / name).read_text("utf-8-sig")


def edit(machine, **fields):
    spec = {**json.loads(text(machine, "builder.json")), **fields}
    machine.write("builder.json", json.dumps(spec))


def files(folder):
    return {name: facts for name, facts in snapshot(folder).items() if name != "builder.json"}


def settle(machine, *words):
    machine.tooling("sync", *words)
    machine.tooling("sync", "--check")


@pytest.fixture
def shop(machine):
    put(machine, BY_HAND)
    machine.tooling("init")
    return machine


NEW = {
    "mcp": {"stock": {"command": "stock-two"}},
    "hooks": {"tidy": {"on": "post-tool", "tool": "edit", "run": "scripts/tidy.sh", "timeout": 7}},
}


@pytest.mark.parametrize("is_windows", [False, True])
def test_an_edit_reaches_each_harness_and_remove_gives_back_each_byte(machine, is_windows):
    saved = {name: "\ufeff" + BY_HAND[name].replace("\n", "\r\n") for name in OWN if is_windows}
    put(machine, {**BY_HAND, **saved})
    before = files(machine.repo)
    machine.tooling("init")
    assert files(machine.repo) == before
    settle(machine)
    assert all(files(machine.repo)[name] == before[name] for name in OWN[:2])
    edit(machine, **NEW)
    assert "stale: .mcp.json" in machine.tooling("sync", "--check", code=1).stdout
    settle(machine)
    for name in (".mcp.json", ".codex/config.toml", ".cursor/mcp.json", "opencode.jsonc"):
        assert "stock-two" in text(machine, name) and "stock-mcp" not in text(machine, name)
    settings = text(machine, ".claude/settings.json")
    assert settings.count("scripts/tidy.sh") == 1 and "--timeout 7" in settings
    edit(machine, mcp={}, hooks={})
    settle(machine)
    assert not any(word in text(machine, name) for name in OWN for word in ("stock", "tidy"))
    machine.tooling("sync", "--remove")
    assert files(machine.repo) == before


def test_a_teammate_can_edit_it_and_get_it_back(shop):
    before = files(shop.repo)
    settle(shop)
    commit(shop)
    shop.git("clone", "-q", str(shop.repo), str(other := shop.root / "other"))
    shop.write(other / "builder.json", json.dumps({"harnesses": ["claude", "codex"], **NEW}))
    shop.tooling("sync", cwd=other)
    assert "stock-two" in (other / ".mcp.json").read_text("utf-8")
    shop.tooling("sync", "--remove", cwd=other)
    assert files(other) == before


def test_before_the_first_sync_an_edit_counts_and_a_deletion_only_declines(shop):
    edit(shop, mcp=NEW["mcp"], hooks={})
    settle(shop)
    assert "stock-two" in text(shop, ".mcp.json")
    assert text(shop, ".claude/settings.json") == BY_HAND[".claude/settings.json"]


def test_a_renamed_hook_runs_once_and_a_dropped_harness_gets_its_own_entry_back(shop):
    settle(shop)
    edit(shop, hooks={"neat": NEW["hooks"]["tidy"]}, mcp=NEW["mcp"])
    settle(shop)
    settings = text(shop, ".claude/settings.json")
    assert settings.count("scripts/tidy.sh") == 1 and "post-tool neat" in settings
    edit(shop, harnesses=["cursor"])
    settle(shop)
    assert all(text(shop, name) == BY_HAND[name] for name in OWN)


def test_a_setting_that_only_the_harness_has_outlives_an_edit(machine):
    machine.write(".codex/config.toml", "[mcp_servers.db]\ncommand = 'a'\ntool_timeout_sec = 1.5\n")
    machine.tooling("init", "--harness", "codex")
    edit(machine, mcp={"db": {"command": "b"}})
    settle(machine)
    servers = tomli.loads(text(machine, ".codex/config.toml"))["mcp_servers"]
    assert servers == {"db": {"command": "b", "tool_timeout_sec": 1.5}}


def test_a_hand_edit_of_it_needs_force(shop):
    settle(shop)
    shop.write(".mcp.json", mine := text(shop, ".mcp.json").replace("stock-mcp", "mine"))
    assert "hand-edited: .mcp.json" in shop.tooling("sync", code=1).stderr
    settle(shop, "--force")
    assert "stock-mcp" in text(shop, ".mcp.json")
    shop.tooling("sync", "--remove")
    assert text(shop, ".mcp.json") == mine


def test_it_comes_back_into_a_file_that_has_changed_since(shop):
    edit(shop, **NEW)
    settle(shop)
    shop.write(".codex/config.toml", "model = 'x'\n" + text(shop, ".codex/config.toml"))
    settings = {"first": 1, **jsonc.loads(text(shop, ".claude/settings.json")), "last": 2}
    shop.write(".claude/settings.json", json.dumps(settings))
    shop.tooling("sync", "--remove")
    assert text(shop, ".codex/config.toml") == "model = 'x'\n" + BY_HAND[".codex/config.toml"]
    original = jsonc.loads(BY_HAND[".claude/settings.json"])
    assert jsonc.loads(text(shop, ".claude/settings.json")) == {**original, "first": 1, "last": 2}


def test_a_copy_of_a_skill_that_was_kept_by_hand_follows_its_source(machine):
    source, copy = ".agents/skills/ship", ".claude/skills/ship"
    for folder in (source, copy):
        put(machine, {"SKILL.md": "Tag it.\r\n", "tag.sh": b"#!/bin/sh\n# caf\xe9\n"}, folder)
    put(machine, {".agents/skills/more/SKILL.md": "More.\n"})
    before = files(machine.repo)
    machine.tooling("init", "--harness", "claude,codex")
    settle(machine)
    edit(machine, skills=".claude/skills/ship")
    changes = json.loads(machine.tooling("sync", "--diff", "--json").stdout)["changes"]
    assert not any(change["path"].startswith(copy) for change in changes)
    edit(machine, skills=".agents/skills")
    machine.write(f"{source}/SKILL.md", "Sign it.\n")
    (machine.repo / source / "tag.sh").unlink()
    settle(machine)
    assert {name: facts[0] for name, facts in snapshot(machine.repo / copy).items()} == {
        "SKILL.md": b"Sign it.\n"
    }
    machine.tooling("sync", "--remove")
    after = files(machine.repo)
    assert all(after[name] == facts for name, facts in before.items() if name.startswith(copy))
