"""A locked install, a repository's overrides, the check of a pack, and the way out."""

import json
import re
import sys

import pytest

from support.machine import ROOT, commit
from support.syncing import put, snapshot
from support.teams import Team

GUARD = ".builder/pack/scripts/guard.sh"
SKILL = ".claude/skills/shipit/SKILL.md"
PAGES = {
    "rules/sql.md": "---\npaths: ['*.sql']\n---\nName each column.\n",
    "subagents/audit.md": "---\ndescription: Audits.\n---\nAudit it.\n",
    "commands/ship.md": "Ship it.\n",
}
KINDS = {
    "scoped_rules": "rules",
    "subagents": "subagents",
    "commands": "commands",
    "gates": {"proof": True},
    "permissions": {"deny": {"commands": ["make nuke *", "make wipe"], "read": [".env"]}},
}


def clone(machine, name="clone"):
    machine.git("clone", "-q", str(machine.repo), str(machine.root / name))
    return machine.root / name


def is_clean(machine, folder):
    return machine.git("status", "--porcelain", cwd=folder) == ""


def test_the_documented_recipe_passes_behind_the_tip_and_fails_on_a_removed_guard(machine, team):
    page = (ROOT / "docs/reference/teams.md").read_text().partition("## In CI")[2]
    recipe = re.search(r"```sh\nuv tool install .*\n([^`]*)```", page)[1]
    machine.program("builder", f'exec {sys.executable} -m builder_core "$@"')
    team.publish({"docs/agents.md": "New.\n", "scripts/guard.sh": "#!/bin/sh\n# new"})
    good = clone(machine)
    assert machine.run("sh", "-ec", recipe, cwd=good).returncode == 0
    assert "off limits" in (good / GUARD).read_text() and is_clean(machine, good)
    assert team.revision(cwd=good) == team.first

    machine.write(".claude/settings.json", "{}\n")
    commit(machine)
    result = machine.run("sh", "-ec", recipe, cwd=(bad := clone(machine, "bad")))
    assert result.returncode == 1 and "missing: .claude/settings.json" in result.stdout
    assert is_clean(machine, bad)


def test_a_new_script_moves_the_lock_and_a_merge_takes_the_newest(machine, team):
    team.run("install", cwd=(slow := clone(machine, "slow")))
    new = team.publish({"scripts/guard.sh": "#!/bin/sh\n# new"})
    team.run("install")
    lock = json.loads((machine.repo / ".builder/sync.json").read_text())
    assert lock["pack"] == [[new, new]]
    lock["pack"].insert(0, [team.first, team.first])
    machine.write(".builder/sync.json", json.dumps(lock))
    commit(machine)
    team.run("install", "--locked", cwd=(other := clone(machine)))
    assert "# new" in (other / GUARD).read_text()
    team.remote.rename(machine.root / "away")
    team.run("install", "--locked", cwd=other)
    machine.git("pull", "-q", cwd=slow)
    team.run("install", cwd=slow)  # offline, it does not take the lock back
    assert is_clean(machine, slow)


def test_a_pack_that_gives_no_tracked_file_is_locked_too(machine):
    team = Team(machine)
    first = team.publish({"builder.json": '{"harnesses": ["claude"], "skills": "agent-skills"}'})
    team.consumer(machine.repo)
    assert "names no revision" in team.run("install", "--locked", code=1)
    team.run("install")
    commit(machine)
    team.publish({"agent-skills/shipit/SKILL.md": "Later.\n"})
    team.run("install", "--locked", cwd=(other := clone(machine)))
    assert team.revision(cwd=other) == first and "Tag it." in (other / SKILL).read_text()


def test_only_a_committed_hold_counts_for_a_locked_install(machine, team):
    new = team.publish({"agent-skills/shipit/SKILL.md": "Later.\n"})
    team.run("hold", new)
    assert "is not committed" in team.run("install", "--locked", code=1)
    commit(machine)
    team.run("install", "--locked", cwd=(other := clone(machine)))
    assert (other / SKILL).read_text() == "Later.\n"


def test_with_no_pack_a_locked_install_reports_drift_and_writes_nothing(machine):
    machine.write("builder.json", '{"harnesses": ["claude"], "mcp": {"a": {"command": "a"}}}')
    assert "missing: .mcp.json" in team_says(machine, code=1)
    assert list(snapshot(machine.repo)) == ["builder.json"]
    machine.tooling("sync")
    team_says(machine)
    (machine.repo / "builder.json").unlink()
    assert "orphaned: .mcp.json" in team_says(machine, code=1)


def team_says(machine, code=0):
    return machine.tooling("team", "install", "--locked", code=code).stdout


@pytest.mark.parametrize("fault", ["not valid", "has no branch"])
def test_a_new_clone_falls_back_from_a_bad_tip(machine, team, fault):
    team.publish({"builder.json": "{"})
    if fault == "has no branch":
        machine.git("branch", "-m", "main", "other", cwd=team.remote)
    said = team.run("install", cwd=(other := clone(machine)))
    assert fault in said and f"Adopted {team.first[:12]}" in said
    assert (other / GUARD).exists() and is_clean(machine, other)
    assert team.status("--offline", cwd=other)["gates"] is None
    bare = team.consumer(machine.new_repo("bare"))
    assert fault in team.run("install", cwd=bare, code=1)


def overrides(team):
    return {row["entry"]: row["how"] for row in team.status("--offline")["pack"]["overrides"]}


def test_a_repository_can_leave_out_each_entry_of_the_pack(machine, team):
    team.publish(PAGES, **KINDS, checks={"a.b": "false"}, commits="conventional")
    names = json.loads(team.run("check", "--json", cwd=team.pack))["entries"]
    assert {"hooks.no-prod", "skills.shipit", "guidance", "gates.proof", "checks.a.b"} < {*names}
    some = ["mcp.db", "permissions.deny.commands.make nuke *"]
    assert {"scoped_rules.sql", "subagents.audit", "commands.ship", *some} < {*names}
    source = {"url": team.url, "without": [*some, "hooks.no-prd"]}
    team.consumer(machine.repo, team=source)
    assert "hooks.no-prod" in team.run("install").partition("no entry of the pack")[2]
    assert list(json.loads((machine.repo / ".mcp.json").read_text())["mcpServers"]) == ["wiki"]
    settings = (machine.repo / ".claude/settings.json").read_text()
    assert "make wipe" in settings and "nuke" not in settings and list(overrides(team)) == some

    names.remove("harnesses.claude")
    team.consumer(machine.repo, team={**source, "without": names})
    team.run("install")
    assert {*overrides(team)} == {*names}
    assert {*snapshot(machine.repo)} == {"builder.json", ".builder", ".builder/sync.json"}


def test_status_lists_each_override(machine):
    team = Team(machine)
    team.publish(PAGES, **KINDS)
    put(machine, {"own/ship.md": "Do not.", ".claude/agents/audit.md": "Mine."})
    put(machine, {SKILL: "Mine.", ".mcp.json": '{"mcpServers": {"db": {"command": "mine"}}}'})
    put(machine, {"own.md": "Ours."})
    hooks = {"no-prod": {"on": "pre-tool", "run": "true"}, "more": {"on": "stop", "run": "true"}}
    team.consumer(machine.repo, hooks=hooks, gates={}, guidance="own.md", commands="own")
    team.run("install")
    by_hand = {".claude/skills/shipit", "mcpServers.db in .mcp.json", ".claude/agents/audit.md"}
    assert {*overrides(team)} == {"hooks.no-prod", "gates.proof", "commands.ship", *by_hand}
    assert "Override: hooks.no-prod: replaced" in team.run("status", "--offline")


def test_the_check_of_a_pack_sees_what_a_commit_would_hold(machine):
    team = Team(machine)

    def check(code):
        return team.run("check", cwd=team.pack, code=code)

    put(machine, {"a.sh": "#!/bin/sh\n", "b.sh": "#!/bin/sh\n"}, team.pack)
    team.publish(
        {}, checks={"a": "CI=1 ./a.sh -q", "b": "sh b.sh"}, mcp={"c": {"command": "./a.sh"}}
    )
    (team.pack / "b.sh").chmod(0o644)
    assert "valid" in check(0)
    for name in ("a.sh", "scripts/guard.sh"):
        (team.pack / name).chmod(0o644)
    assert {*re.findall(r"(\S+) cannot run", check(1))} == {"hooks.no-prod", "checks.a", "mcp.c"}
    assert machine.git("diff", "--cached", cwd=team.pack) == ""
    put(machine, {"a.sh": "#!/bin/sh\r\n", ".gitignore": "guard.sh"}, team.pack)
    machine.git("rm", "-q", "--cached", "scripts/guard.sh", cwd=team.pack)
    said = check(1)
    assert "CRLF" in said and "script-gone: scripts/guard.sh" in said
    machine.write(team.pack / "builder.json", '{"hoks": {}}')
    assert '"hooks"' in check(1)


@pytest.mark.parametrize("step", [1, -1])
def test_the_two_removals_work_in_either_order(machine, team, step):
    for words in [("sync", "--remove"), ("team", "remove")][::step]:
        machine.tooling(*words)
        assert machine.run("git", "switch", "-qc", words[0]).stderr == ""
        commit(machine)
    assert list(snapshot(machine.repo)) == ["builder.json"]
    team.run("install")
    (machine.repo / SKILL).unlink()
    machine.git("switch", "-qc", "again")
    assert (machine.repo / SKILL).exists()
