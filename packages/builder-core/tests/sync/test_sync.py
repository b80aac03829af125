"""`builder sync`, through the command."""

import json
import os
import sys

import pytest
import tomli

from builder_core.text import jsonc
from support.machine import commit
from support.syncing import BY_HAND, SPEC, put, set_up, snapshot


@pytest.fixture
def shop(machine):
    put(machine, BY_HAND)
    set_up(machine)
    commit(machine)
    return machine


def text(machine, name):
    return (machine.repo / name).read_bytes().decode()


def change(machine, name, old, new):
    assert old in text(machine, name)
    machine.write(name, text(machine, name).replace(old, new))


def drift(machine, **options):
    found = json.loads(machine.tooling("sync", "--check", "--json", code=1, **options).stdout)
    return {(one["state"], one["path"]) for one in found["drift"]}


def refused(machine, *words):
    before = snapshot(machine.root)
    said = machine.tooling("sync", *words, code=1).stderr
    assert snapshot(machine.root) == before
    return said


def test_each_harness_gets_its_own_form_and_no_value(shop):
    shop.tooling("sync", env={"DB_TOKEN": "hunter2", "WIKI": "hunter2"}, cwd=shop.repo / "docs")
    claude = jsonc.loads(text(shop, ".mcp.json"))["mcpServers"]
    assert claude["db"] == SPEC["mcp"]["db"] and "stock" in claude
    assert claude["wiki"] == {"type": "http", **SPEC["mcp"]["wiki"]}
    codex = tomli.loads(text(shop, ".codex/config.toml"))["mcp_servers"]
    assert codex["db"] == {"command": "db-mcp", "args": ["--read-only"], "env_vars": ["DB_TOKEN"]}
    assert codex["wiki"] == {"url": "https://wiki.example.com", "bearer_token_env_var": "WIKI"}
    cursor = jsonc.loads(text(shop, ".cursor/mcp.json"))["mcpServers"]
    assert cursor["db"]["env"] == {"DB_TOKEN": "${env:DB_TOKEN}"}
    assert jsonc.loads(text(shop, "opencode.jsonc"))["mcp"]["db"] == {
        "type": "local",
        "command": ["db-mcp", "--read-only"],
        "environment": {"DB_TOKEN": "{env:DB_TOKEN}"},
    }
    assert jsonc.loads(text(shop, ".cursor/hooks.json"))["version"] == 1
    assert text(shop, "AGENTS.md").startswith(BY_HAND["AGENTS.md"])
    assert "whole cents" in text(shop, "AGENTS.md") and "\n@AGENTS.md\n" in text(shop, "CLAUDE.md")
    for folder in (".claude", ".agents", ".cursor", ".opencode"):
        assert os.access(shop.repo / folder / "skills/shipit/tag.sh", os.X_OK)
    assert not any(b"hunter2" in (content or b"") for content, _ in snapshot(shop.repo).values())


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t").rstrip(),
    ],
    ids=["clean", "BOM and CRLF", "tabs and no last line end"],
)
def test_a_second_sync_changes_nothing_and_remove_restores_each_byte(shop, saved):
    for name in [*BY_HAND, "builder.json", "docs/agents.md"]:
        shop.write(name, saved(text(shop, name)))
    (shop.repo / ".mcp.json").chmod(0o640)
    (shop.repo / ".agents").mkdir()
    before = snapshot(shop.repo)
    assert "+@AGENTS.md" in shop.tooling("sync", "--diff").stdout
    assert snapshot(shop.repo) == before
    shop.tooling("sync")
    synced = snapshot(shop.repo)
    for name in BY_HAND:  # it only adds, in the file's own line ends
        old, new = before[name][0], synced[name][0]
        rest = iter(new)
        assert all(byte in rest for byte in old) and before[name][1] == synced[name][1]
        assert b"\r" not in old or new.count(b"\r\n") == new.count(b"\n")
    assert shop.tooling("sync").stdout.startswith("Nothing to change.")
    shop.tooling("sync", "--check")
    assert snapshot(shop.repo) == synced
    shop.tooling("sync", "--remove")
    assert snapshot(shop.repo) == before


def test_only_the_chosen_harness_gets_files_and_a_dropped_one_is_retracted(machine):
    set_up(machine, harnesses=["Codex", "cursor"])
    machine.tooling("sync")
    set_up(machine, harnesses=["codex"])
    assert ("orphaned", ".cursor/hooks.json") in drift(machine)
    machine.tooling("sync")
    tops = {name for name in os.listdir(machine.repo) if name[0] == "." or name.endswith(".md")}
    assert tops == {".git", ".gitignore", ".builder", ".codex", ".agents", "AGENTS.md"}


def test_a_teammates_clone_knows_the_owners(shop):
    before = snapshot(shop.repo)
    shop.tooling("sync")
    commit(shop)
    other = shop.root / "other"
    shop.git("clone", "-q", str(shop.repo), str(other))
    shop.tooling("sync", "--check", cwd=other)
    shop.tooling("sync", "--remove", cwd=other)
    assert snapshot(other) == before


def test_remove_keeps_what_the_person_added_later(shop):
    shop.tooling("sync")
    change(shop, ".cursor/mcp.json", '"db": {', '"mine": {"command": "x"},\n    "db": {')
    shop.write("AGENTS.md", text(shop, "AGENTS.md") + "\nA later line.\n")
    shop.write(".claude/skills/shipit/notes.md", "mine")
    (shop.repo / "builder.json").unlink()
    shop.tooling("sync", "--remove")
    assert jsonc.loads(text(shop, ".cursor/mcp.json")) == {"mcpServers": {"mine": {"command": "x"}}}
    assert text(shop, "AGENTS.md") == BY_HAND["AGENTS.md"] + "\nA later line.\n"
    assert os.listdir(shop.repo / ".claude/skills/shipit") == ["notes.md"]


def test_check_tells_each_kind_of_drift(shop):
    shop.tooling("sync")
    shop.write("docs/agents.md", "New words.\n")
    change(shop, ".mcp.json", "db-mcp", "my-db")
    (shop.repo / ".cursor/mcp.json").unlink()
    change(shop, "CLAUDE.md", "<!-- builder:end -->", "")
    (shop.repo / "agent-skills/shipit/tag.sh").unlink()
    (shop.repo / "scripts/guard.sh").unlink()
    assert drift(shop) >= {
        ("stale", "AGENTS.md"),
        ("hand-edited", ".mcp.json"),
        ("missing", ".cursor/mcp.json"),
        ("malformed", "CLAUDE.md"),
        ("orphaned", ".agents/skills/shipit/tag.sh"),
        ("script-gone", "scripts/guard.sh"),
    }


def test_a_hand_edit_is_overwritten_only_with_force_and_has_a_backup(shop):
    shop.tooling("sync")
    edits = {
        "AGENTS.md": "whole cents",
        ".codex/config.toml": "db-mcp",
        ".codex/hooks.json": "guard.sh",
        ".cursor/skills/shipit/SKILL.md": "Tag it",
    }
    for name, old in edits.items():
        change(shop, name, old, "by-hand")
    for words in ((), ("--remove",)):
        said = refused(shop, *words)
        assert "--force" in said and all(f"hand-edited: {name}" in said for name in edits)
    backup = shop.tooling("sync", "--force").stdout.split("hand edits are in ")[1].split(".\n")[0]
    assert all(old in text(shop, name) for name, old in edits.items())
    shop.tooling("sync", "--remove")
    assert all("by-hand" in text(shop, f"{backup}/{name}") for name in edits)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("opencode.jsonc", '{"mcp": {', "malformed: opencode.jsonc (line 1"),
        (".mcp.json", '{"mcpServers": []}', '"mcpServers" is not an object'),
        (".mcp.json", '{"mcpServers": {"db": {"command": "x"}}}', "conflict: .mcp.json (mcpS"),
        (".codex/config.toml", "mcp_servers = { db = { command = 'x' } }", "conflict: .codex/"),
        (".codex/config.toml", "[mcp_servers.db]\ncommand = 'x'", "conflict: .codex/config.toml"),
        (".cursor/skills/shipit/SKILL.md", "mine", "conflict: .cursor/skills/shipit/SKILL.md"),
        ("AGENTS.md", "notes".encode("utf-16"), "UTF-8"),
        ("docs/agents.md", b"caf\xe9", "Save docs/agents.md as UTF-8"),
        ("builder.json", "<<<<<<< a\n{}\n=======\n{}\n>>>>>>> b\n", "has a merge conflict"),
    ],
)
def test_a_target_that_cannot_be_edited_stops_the_run_by_name(shop, name, content, words):
    shop.write(name, content)
    assert words in refused(shop, "--force")


def test_the_persons_equal_entry_stays_theirs(shop):
    set_up(shop, mcp={"stock": {"command": "stock-mcp", "args": ["-r"]}})
    shop.tooling("sync")
    set_up(shop, mcp=None)
    shop.tooling("sync")
    for name in (".mcp.json", ".codex/config.toml"):
        assert text(shop, name) == BY_HAND[name]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ('{"harnesses": ["claude"], "hook": {}}', ['"hook" in builder.json', 'to "hooks"']),
        ('{"harnesses": ["clod"]}', ['"harnesses"', "claude"]),
        ('{"mcp": {"a": {"command": "x", "url": "y"}}}', ['"mcp.a"', 'Give "command"']),
        ('{"hooks": {"a": {"on": "never", "run": "x"}}}', ['"hooks.a.on"', "'pre-tool'"]),
        ('{"harnesses": ["claude"], "rules": [{"allow": "push"}]}', ['"rules"', "Remove it"]),
        ('{"harnesses": ["claude"], "guidance": "../x.md"}', ["../x.md leads out"]),
        ('{"mcp": {}, "mcp": {}}', ['"mcp"', "twice"]),
        ('{"harnesses": [', ["builder.json", "line 1"]),
    ],
)
def test_a_wrong_spec_names_the_field_and_the_fix(machine, spec, words):
    machine.write("builder.json", spec)
    said = refused(machine)
    assert all(word in said for word in words), said


@pytest.mark.parametrize("name", ["AGENTS.md", ".cursor", ".builder"])
def test_no_write_goes_through_a_link_out_of_the_repository(machine, name):
    set_up(machine)
    outside = machine.home if name[0] == "." else machine.write(machine.home / "notes.md", "mine")
    (machine.repo / name).symlink_to(outside)
    assert "leads out of the repository" in refused(machine)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_two_names_for_one_file_get_one_splice(shop, link):
    (shop.repo / "CLAUDE.md").unlink()
    link(shop.repo / "AGENTS.md", shop.repo / "CLAUDE.md")
    shop.tooling("sync")
    assert os.path.samefile(shop.repo / "AGENTS.md", shop.repo / "CLAUDE.md")
    assert text(shop, "CLAUDE.md").count("builder:end") == 1
    assert "@AGENTS.md" not in text(shop, "CLAUDE.md")


def test_personal_notes_go_to_an_ignored_override_with_the_shared_guidance(shop):
    shop.tooling("sync")
    commit(shop)
    shop.write("CLAUDE.local.md", "Call me by my nickname.\n")
    shop.tooling("sync")
    assert all(w in text(shop, "AGENTS.override.md") for w in ("# Shop", "whole cents", "nickname"))
    assert shop.git("status", "--porcelain") == ""
    (shop.repo / "CLAUDE.local.md").unlink()
    shop.tooling("sync")
    assert not (shop.repo / "AGENTS.override.md").exists()


def test_the_persons_own_override_is_kept_with_a_warning(shop):
    put(shop, {"CLAUDE.local.md": "Notes.\n", "AGENTS.override.md": "Mine.\n"})
    assert "AGENTS.override.md is not builder's" in shop.tooling("sync").stdout
    assert text(shop, "AGENTS.override.md") == "Mine.\n"


def test_generated_files_can_be_ignored(machine):
    set_up(machine, generated="ignored")
    commit(machine)
    before = snapshot(machine.repo)
    machine.tooling("sync")
    new = machine.git("ls-files", "--others", "--exclude-standard").split()
    assert new == [".builder/sync.json", ".gitignore"]
    machine.tooling("sync", "--check")
    machine.tooling("sync", "--remove")
    assert snapshot(machine.repo) == before


def test_each_loss_is_reported_and_agrees_with_the_inventory(machine):
    servers = {"db": {"command": "db-mcp", "args": ["--token=${TOKEN}"]}}
    set_up(machine, mcp=servers, hooks={"ask": {"on": "prompt", "run": "true"}})
    notes = json.loads(machine.tooling("sync", "--json").stdout)["notes"]
    said = {note["harness"]: note["text"] for note in notes}
    assert "cannot expand ${TOKEN}" in said["codex"] and "cannot block" in said["opencode"]
    assert "claude" not in said and not (machine.repo / ".codex/config.toml").exists()
    inventory = json.loads(machine.tooling("sync", "--inventory", "--json").stdout)
    assert inventory["codex"]["MCP variable: any other place"] == "not possible"
    assert inventory["opencode"]["hook: prompt"] == "advisory"
    assert inventory["claude"]["hook: prompt"] == "enforced"


def test_a_clone_with_autocrlf_can_start_the_runner(shop):
    shop.tooling("sync")
    commit(shop)
    other = shop.root / "other"
    shop.git("clone", "-q", "-c", "core.autocrlf=true", str(shop.repo), str(other))
    assert b"\r" not in (other / ".builder/hook").read_bytes()
    said = shop.tooling("sync", cwd=other).stdout
    assert "Nothing to change" in said and "scripts/guard.sh has CRLF" in said
    change(shop, ".builder/hook", "\n", "\r\n")
    assert drift(shop) == {("stale", ".builder/hook")}


def test_after_a_merge_conflict_builder_owns_the_entries_of_both_sides(machine):
    def branch(name, *servers):
        machine.git("switch", "-qC", name, *(["base"] if servers else []))
        mcp = {server: {"command": name} for server in ("both", *servers)}
        set_up(machine, harnesses=["claude"], mcp=mcp, reminder=name)
        machine.tooling("sync")
        commit(machine)

    branch("base"), branch("one", "one"), branch("two", "two")
    machine.run("git", "merge", "one")
    assert "<<<<<<<" in text(machine, ".builder/sync.json")
    set_up(machine, harnesses=["claude"], mcp={"both": {"command": "third"}})
    assert "keep either side" in refused(machine)
    machine.git("checkout", "--theirs", ".mcp.json")
    machine.tooling("sync")
    assert json.loads(text(machine, ".mcp.json")) == {"mcpServers": {"both": {"command": "third"}}}
    assert json.loads(text(machine, ".builder/sync.json"))["format"] == 1


def test_a_committed_hook_entry_keeps_its_runner_committed(shop):
    set_up(shop, generated="ignored")
    shop.tooling("sync")
    new = shop.git("ls-files", "--others", "--exclude-standard").split()
    assert new == [".builder/.gitattributes", ".builder/hook", ".builder/sync.json"]


@pytest.mark.parametrize("agents", ["", "Shared.\n"])
def test_the_guidance_can_come_from_a_harnesss_own_file(machine, agents):
    put(machine, {"CLAUDE.md": "Plan, caf\u00e9.\n", "AGENTS.md": agents})
    set_up(machine, guidance="CLAUDE.md")
    machine.tooling("sync", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    machine.tooling("sync", "--check")
    assert text(machine, "CLAUDE.md") == "Plan, caf\u00e9.\n"
    assert not agents or text(machine, ".claude/CLAUDE.md").count("Shared.") == 1
    assert "Plan, caf\u00e9." in text(machine, "AGENTS.md")


def test_a_table_below_builders_server_is_no_conflict(shop):
    shop.tooling("sync")
    more = "\n[mcp_servers.db.tools.query]\napproval_mode = 'approve'\n"
    shop.write(".codex/config.toml", text(shop, ".codex/config.toml") + more)
    shop.tooling("sync", "--check")


def test_an_ignored_file_of_a_skill_gets_no_copy_that_git_would_commit(machine):
    put(machine, {".gitignore": "/agent-skills/shipit/key\n", "agent-skills/shipit/key": "k"})
    set_up(machine)
    machine.tooling("sync")
    assert sorted(os.listdir(machine.repo / ".claude/skills/shipit")) == ["SKILL.md", "tag.sh"]


def test_only_a_script_of_the_repository_can_be_gone(machine):
    gone = ["a/1", "uv run a/2.py", "python3 -u a/3.py", "A=b .venv/bin/python a/4.py", "sh 5.sh"]
    fine = [
        "npx @scope/lint",
        "node_modules/.bin/lint .",
        "echo a/b",
        "out/guard",
        "sh -c 'ls a/b'",
    ]
    hooks = {f"h{n}": {"on": "stop", "run": run} for n, run in enumerate(gone + fine)}
    put(machine, {".gitignore": "out/\n"})
    set_up(machine, hooks=hooks)
    found = {path for state, path in drift(machine) if state == "script-gone"}
    assert found == {"a/1", "a/2.py", "a/3.py", "a/4.py", "5.sh"}


def test_a_terminal_gets_a_coloured_diff_and_no_escape_from_the_repository(shop):
    shop.write("docs/agents.md", "Use tabs.\x1b]0;title\x07\n")
    on_terminal = "import pty, sys; pty.spawn(sys.argv[1:])"
    command = (sys.executable, "-m", "builder_core", "sync", "--diff")
    shown = shop.run(sys.executable, "-c", on_terminal, *command).stdout
    assert "\x1b[32m+Use tabs. ]0;title" in shown and "\x07" not in shown
    assert "+Use tabs. ]0;title \n" in shop.run(*command).stdout
