"""`builder team`, with real git."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support.git_server import serving
from support.machine import commit
from support.syncing import put, snapshot
from support.teams import Team, eventually

SKILL = ".claude/skills/shipit/SKILL.md"
NEW_SKILL = {"agent-skills/shipit/SKILL.md": "Tag it twice.\n"}
NEW_GUIDANCE = {"docs/agents.md": "Prices are in euros.\n"}


def text(folder, name):
    return (folder / name).read_text()


def switch(machine, branch, **options):
    result = machine.run("git", "switch", "-qC", branch, **options)
    assert result.returncode == 0
    return result.stderr


def test_two_consumers_adopt_refuse_hold_release_and_go_offline(machine):
    with serving(machine.root, machine.env) as url:
        team = Team(machine, url)
        one = team.consumer(machine.repo)
        two = team.consumer(machine.new_repo("two"), harnesses=["codex"])
        said = team.run("install", "--refresh", "off")
        assert f"Adopted {team.first[:12]}" in said and "new hook no-prod: scripts/guard.sh" in said
        team.run("install", "--refresh", "off", cwd=two)
        assert "whole cents" in text(one, "AGENTS.md") and not (two / ".claude").exists()
        commit(machine, one), commit(machine, two)

        bad = team.publish(NEW_GUIDANCE, rules=[{"allow": "push"}])
        before = snapshot(one)
        said = team.run("install", code=1)
        assert f"{bad[:12]} of the pack is not adopted" in said and '"rules"' in said
        assert f"{team.first[:12]} stays in force" in said and snapshot(one) == before
        lag = team.status()["pack"]["lag"]
        assert (lag["tip"], lag["commits"]) == (bad, 1) and "not adopted" in lag["cause"]

        machine.git("revert", "-n", "HEAD", cwd=team.pack)
        good = team.publish(NEW_GUIDANCE)
        team.run("hold")
        team.run("install"), team.run("install", cwd=two)
        assert "euros" not in text(one, "AGENTS.md") and "euros" in text(two, "AGENTS.md")
        assert team.status()["pack"]["hold"] == {"revision": team.first, "committed": False}
        team.run("release")
        team.run("install")
        assert "euros" in text(one, "AGENTS.md")
    (one / SKILL).unlink()
    assert "cannot be reached" in team.run("install") and (one / SKILL).exists()
    machine.tooling("sync", "--check")
    status = team.status()
    assert status["pack"]["lag"]["commits"] is None and status["gates"] is None
    log = [(entry["by"], entry["revision"], entry["url"]) for entry in status["log"]]
    revisions = [("install", good), ("hold", team.first), ("install", team.first)]
    assert log == [(*pair, team.url) for pair in revisions]
    three = team.consumer(machine.new_repo("three"))
    assert "Nothing is adopted" in team.run("install", cwd=three, code=1)


def test_a_packs_script_runs_in_the_consumer_and_a_clone_is_told_to_install(machine, team):
    def fire(folder):
        entry = json.loads(text(folder, ".codex/hooks.json"))["hooks"]["PreToolUse"][0]["hooks"][0]
        call = json.dumps({"tool_name": "Bash", "tool_input": {"command": "deploy-prod"}})
        return machine.run("sh", "-c", entry["command"], stdin=call, cwd=folder).stdout

    (machine.bin / "builder").symlink_to(machine.launcher)
    assert "off limits" in fire(machine.repo)
    assert not any("pack/" in name or "skills" in name for name in machine.git("ls-files").split())
    machine.git("clone", "-q", str(machine.repo), str(machine.root / "clone"))
    assert "builder team install" in fire(machine.root / "clone")
    team.run("install", cwd=machine.root / "clone")
    assert "off limits" in fire(machine.root / "clone")
    assert machine.git("status", "--porcelain", cwd=machine.root / "clone") == ""


def test_a_packs_own_synced_files_are_no_commands(machine):
    team = Team(machine)
    machine.tooling("sync", cwd=team.pack)
    team.publish({".gitignore": "*.log\n", "scripts/lib.sh": "true\n"})
    team.consumer(machine.repo)
    commands = json.loads(team.run("install", "--refresh", "off", "--json"))["commands"]
    assert "new file scripts/lib.sh" in commands
    assert [line for line in commands if line.startswith("new file .")] == []
    assert not (machine.repo / ".builder/pack/.mcp.json").exists()


def test_the_repositorys_own_entries_win(machine):
    team = Team(machine)
    team.publish({}, checks={"lint": "scripts/guard.sh", "test": "false"}, commits="conventional")
    mine = {"command": "my-wiki"}
    put(machine, {SKILL: "Mine.", ".mcp.json": json.dumps({"mcpServers": {"wiki": mine}})})
    put(machine, {"own.md": "Our own rule."})
    own = {"mcp": {"db": {"command": "own-db"}}, "checks": {"test": "true"}, "guidance": "own.md"}
    team.consumer(machine.repo, **own)
    assert team.run("install").count("wins over the pack's") == 2
    servers = json.loads(text(machine.repo, ".mcp.json"))["mcpServers"]
    assert servers == {"wiki": mine, "db": {"command": "own-db"}}
    assert text(machine.repo, SKILL) == "Mine."
    assert "whole cents.\n\nOur own rule." in text(machine.repo, "AGENTS.md")
    machine.builder("prove")
    assert (machine.home / "payloads").exists()  # the pack's check ran
    assert machine.run("git", "commit", "--allow-empty", "-m", "no convention").returncode == 1


def test_a_refresh_changes_no_tracked_file_and_no_command(machine, team):
    hooks = {"other": {"on": "stop", "run": "scripts/other.sh"}}
    programs = {"scripts/guard.sh": "#!/bin/sh\n# new", "scripts/other.sh": "#!/bin/sh\n"}
    tool = {"agent-skills/tool/SKILL.md": "Run it.", "agent-skills/tool/run.sh": "#!/bin/sh\n"}
    new = team.publish({**NEW_GUIDANCE, **NEW_SKILL, **programs, **tool}, hooks=hooks)
    assert switch(machine, "a") == "" and team.revision() == team.first  # it is off
    state = machine.repo / ".git/builder/team"
    (state / "no-refresh").unlink()
    assert switch(machine, "b") == "" and team.revision() == team.first  # it is not due
    os.utime(state / "checked", (0, 0))
    switch(machine, "c")
    eventually(lambda: "twice" in text(machine.repo, SKILL))
    assert team.revision() == new and machine.git("status", "--porcelain") == ""
    assert "# new" not in text(machine.repo, ".builder/pack/scripts/guard.sh")
    assert not (machine.repo / ".claude/skills/tool").exists()
    assert "Behind the team's pack: AGENTS.md" in switch(machine, "d")
    commit(machine)  # a block that is only behind passes the gate
    said = team.run("install")
    for words in ("new hook other", "changed file scripts/guard.sh", "removed hook no-prod"):
        assert words in said
    assert (machine.repo / ".claude/skills/tool/run.sh").exists()
    commit(machine)
    assert switch(machine, "e") == ""


def test_a_failed_refresh_is_told_once(machine, team):
    team.publish({"builder.json": "{"})
    for branch, is_told in (("a", True), ("b", False)):
        team.run("refresh", code=1)
        assert ("is not adopted" in switch(machine, branch)) == is_told


def test_a_checkout_a_merge_and_a_new_worktree_are_repaired_offline(machine, team):
    shutil.rmtree(team.remote)
    shutil.rmtree(machine.repo / ".git/builder/team/revisions")
    machine.git("clean", "-qfdx")
    switch(machine, "side")
    assert (machine.repo / SKILL).exists()
    commit(machine)
    switch(machine, "base")
    machine.git("reset", "-q", "--hard", "HEAD~")
    (machine.repo / SKILL).unlink()
    machine.git("merge", "-q", "side")
    assert (machine.repo / SKILL).exists()
    machine.git("worktree", "add", "-q", str(machine.root / "tree"))
    assert (machine.root / "tree/.builder/pack/scripts/guard.sh").exists()


def test_another_source_on_a_branch_is_not_fetched(machine, team):
    machine.write("builder.json", json.dumps({"team": {"url": str(team.pack)}}))
    assert "builder team install" in team.run("refresh", code=1)
    assert len(text(machine.repo, ".git/builder/team/adoptions.jsonl").split("\n")) == 2


def test_an_install_skips_the_persons_uncommitted_edits_but_not_its_own(machine, team):
    team.publish(NEW_GUIDANCE)
    team.run("install")
    team.publish({"docs/agents.md": "Third.\n"}, mcp={"new": {"command": "new"}})
    machine.write(".codex/config.toml", "# mine\n" + text(machine.repo, ".codex/config.toml"))
    before = text(machine.repo, ".codex/config.toml")
    assert "skipped .codex/config.toml" in team.run("install")
    assert text(machine.repo, ".codex/config.toml") == before
    assert "Third." in text(machine.repo, "AGENTS.md")
    commit(machine)
    team.run("install")
    assert "mcp_servers.new" in text(machine.repo, ".codex/config.toml")


def test_a_committed_hold_holds_a_clone_and_another_holds_each_worktree(machine, team):
    team.publish(NEW_SKILL)
    team.run("install")
    tree = machine.root / "tree"
    machine.git("worktree", "add", "-q", str(tree))
    team.run("hold", team.first[:8])
    team.run("install", cwd=tree)
    assert "twice" not in text(machine.repo, SKILL) + text(tree, SKILL)
    machine.write(".builder/hold", f"\ufeff{team.first.upper()}\r\n\r\n")
    commit(machine)
    machine.git("clone", "-q", str(machine.repo), str(machine.root / "clone"))
    team.run("install", cwd=machine.root / "clone")
    held = team.status("--offline", cwd=machine.root / "clone")["pack"]
    assert held["revision"] == team.first and held["hold"]["committed"]


@pytest.mark.parametrize("content", ["", "main\n", "abc1234\n", "a" * 40 + "\n" + "b" * 40])
def test_a_malformed_hold_never_floats(machine, team, content):
    team.publish(NEW_SKILL)
    machine.write(".builder/hold", content)
    for command in ("install", "refresh"):
        assert "builder team release" in team.run(command, code=1)
    team.run("hold")
    assert team.revision() == team.first


def test_a_hold_on_no_commit_writes_nothing(machine, team):
    assert "cannot be fetched" in team.run("hold", "a" * 40, code=1)
    team.run("hold", "main", code=2)
    assert not (machine.repo / ".builder/hold").exists()


def test_a_rewritten_or_deleted_branch_leaves_the_last_revision(machine, team):
    machine.git("reset", "-q", "--soft", "HEAD~", cwd=team.pack)
    new = team.publish(NEW_SKILL)
    assert "--accept-rewrite" in team.run("install", code=1) and team.revision() == team.first
    team.run("install", "--accept-rewrite")
    machine.git("update-ref", "-d", "refs/heads/main", cwd=team.remote)
    assert '"team.ref"' in team.run("install", code=1) and team.revision() == new


@pytest.mark.parametrize("field", ["url", "ref"])
def test_a_source_that_begins_with_a_dash_is_refused(machine, field):
    source = {"url": "x", field: f"--upload-pack=touch {machine.home}/ran"}
    machine.write("builder.json", json.dumps({"team": source}))
    assert f'"team.{field}"' in machine.tooling("team", "install", code=1).stderr


def test_a_pack_that_reaches_outside_or_lacks_a_file_is_never_adopted(machine, team):
    (team.pack / "link.md").symlink_to(machine.home / ".gitconfig")
    good = json.loads(text(team.pack, "builder.json"))
    for changes in (
        {"guidance": "link.md"},
        {"skills": "../../../../.."},
        {"hooks": {"a": {"on": "stop", "run": "sh ../../x.sh"}}},
        {"hooks": {"a": {"on": "stop", "run": "scripts/gone.sh"}}},
        {"team": {"url": "x"}},
    ):
        team.publish({"builder.json": json.dumps({**good, **changes})})
        assert "is not adopted" in team.run("install", code=1)
    assert team.revision() == team.first


def start(machine, **options):
    command = [sys.executable, "-m", "builder_core", "team", "install"]
    env = {**machine.env, **options}
    return subprocess.Popen(command, cwd=machine.repo, env=env, stdout=subprocess.DEVNULL)


def test_two_installs_at_once_adopt_once(machine):
    team = Team(machine)
    team.consumer(machine.repo)
    assert [process.wait() for process in [start(machine), start(machine)]] == [0, 0]
    assert len(team.status("--offline")["log"]) == 1
    machine.tooling("sync", "--check")


def test_an_install_that_is_killed_later_each_time_leaves_a_good_revision(machine, team):
    new, count = team.publish({**NEW_GUIDANCE, **NEW_SKILL}), machine.root / "count"
    script = f'echo >> {count}; [ "$(wc -l < {count})" -ne "${{STEP:-0}}" ] || kill -9 $PPID\n'
    machine.program("git", f'{script}exec {shutil.which("git")} "$@"')
    for step in range(1, 100):
        count.write_text("")
        if start(machine, STEP=str(step)).wait() == 0:
            break
        log = text(machine.repo, ".git/builder/team/adoptions.jsonl")
        assert "euros" not in text(machine.repo, "AGENTS.md") or new in log
        assert ("euros" in text(machine.repo, "AGENTS.md")) == (
            "twice" in text(machine.repo, SKILL)
        )
    assert step > 5 and team.revision() == new
    machine.tooling("sync", "--check")


def test_with_no_pack_it_sets_up_the_gates_and_remove_restores_git(machine):
    before = text(machine.repo, ".git/config")
    assert "Installed the git gates" in machine.tooling("team", "install").stdout
    assert "Git gates: on" in machine.tooling("team", "status").stdout
    machine.tooling("team", "remove")
    assert text(machine.repo, ".git/config") == before and snapshot(machine.repo) == {}


def test_a_slower_teammate_does_not_take_the_committed_files_back(machine, team):
    slow = machine.root / "slow"
    machine.git("clone", "-q", str(machine.repo), str(slow))
    team.run("install", "--refresh", "off", cwd=slow)
    team.publish(NEW_SKILL)
    team.run("install")
    assert machine.git("status", "--porcelain") == ""
    team.publish({}, mcp={"new": {"command": "new"}})
    team.run("install")
    commit(machine)
    assert "has not installed" in machine.run("git", "pull", "-q", cwd=slow).stderr
    assert "builder team install" in machine.tooling("sync", cwd=slow, code=1).stderr
    team.remote.rename(machine.root / "away")
    assert "when the remote answers" in team.run("install", cwd=slow, code=1)
    (machine.root / "away").rename(team.remote)
    team.run("install", cwd=slow)
    assert machine.git("status", "--porcelain", cwd=slow) == ""
    machine.write(slow / ".builder/hold", "a" * 40)
    assert "is not here yet" in machine.tooling("sync", cwd=slow, code=1).stderr


def test_a_hold_on_an_earlier_revision_shows_its_commands_and_is_no_edit(machine, team):
    team.publish({}, hooks={"other": {"on": "stop", "run": "true"}})
    team.run("install")
    commit(machine)
    said = team.run("hold", team.first)
    assert f"Adopted {team.first[:12]}" in said and "new hook no-prod" in said
    team.run("release")
    assert "skipped" not in team.run("install") and machine.git("status", "--porcelain") == ""


def test_each_form_of_a_command_waits_for_an_install_and_finds_the_packs_script(machine, team):
    page = "---\nhooks:\n  Stop: []\n---\n"
    texts = {"agent-skills/a/SKILL.md": page, "agent-skills/shipit/b.py": "", "tools/db.py": ""}
    team.publish(texts, mcp={"db": {"command": "uv", "args": ["run", "-q", "tools/db.py"]}})
    copies = [machine.repo / ".claude/skills" / name for name in ("a", "shipit/b.py")]
    team.run("refresh")
    assert not any(copy.exists() for copy in copies)
    team.run("install")
    assert all(copy.exists() for copy in copies)
    assert '".builder/pack/tools/db.py"' in text(machine.repo, ".mcp.json")


def test_a_pack_can_give_the_bootstrap(machine):
    team = Team(machine)
    team.publish({}, bootstrap={"url": "https://git.example.com/builder.git", "ref": "v1.2.3"})
    team.consumer(machine.repo)
    assert "new setting bootstrap" in team.run("install")
    assert "v1.2.3" in text(machine.repo, ".builder/bootstrap.py")
