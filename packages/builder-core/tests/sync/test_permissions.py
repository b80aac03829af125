"""The permissions of builder.json: each harness's own form, builder's hook, and the import."""

import json
import random
import re

import pytest

from builder_core.guards import targets
from support.machine import facts, filled
from support.syncing import put, snapshot
from support.teams import Team

ALL = ["claude", "codex", "copilot", "cursor", "opencode"]
SETTINGS, RULES = ".claude/settings.json", ".codex/rules/builder.rules"
LIMITS = {
    "deny": {
        "commands": ["terraform apply *", "git push * --force*", "sudo *", "make 'a b'"],
        "read": [".env", "./secrets/**", "/top.key", "~/.ssh/id_*"],
        "edit": ["db/**/*.sql"],
    },
    "ask": {"commands": ["make reset *", "git push *"], "edit": ["uv.lock"]},
}


def sync(machine, permissions=LIMITS, harnesses=ALL, **options):
    machine.write("builder.json", json.dumps({"harnesses": harnesses, "permissions": permissions}))
    result = machine.tooling("sync", **options)
    if not options:
        machine.tooling("sync", "--check")
    return result


def stored(machine, name):
    return json.loads((machine.repo / name).read_text())


@pytest.fixture
def fire(machine):
    """Run the command that sync wrote for a harness, and give its decision with the reason."""
    (machine.bin / "builder").symlink_to(machine.launcher)
    wired = {"codex": ".codex/hooks.json", "copilot": ".github/hooks/builder.json"}

    def call(given, harness="codex", tool="Bash"):
        (entry,) = stored(machine, wired[harness])["hooks"]["PreToolUse"]
        cwd = str(machine.repo)
        fields = filled(facts(harness)["common_fields"], session="s1", subagent=None, cwd=cwd)
        given = {"command": given} if isinstance(given, str) else given
        fields.update(cwd=cwd, tool_name=tool, tool_input=given)
        command = entry.get("hooks", [entry])[0]["command"]
        result = machine.run("sh", "-c", command, stdin=json.dumps(fields))
        assert not result.stderr
        said = json.loads(result.stdout or "{}").get("hookSpecificOutput")
        return f"{said['permissionDecision']}: {said['permissionDecisionReason']}" if said else ""

    return call


def test_each_harness_gets_its_own_form_and_remove_gives_the_bytes_back(machine):
    by_hand = '{"permissions": {"deny": ["Bash(sudo:*)", "NotebookRead(.env)"], "allow": ["Bash"]}}'
    put(machine, {SETTINGS: by_hand, "opencode.json": '{"permission": {"bash": {"*": "allow"}}}'})
    machine.write("builder.json", "")
    before = snapshot(machine.repo)
    sync(machine)
    assert stored(machine, SETTINGS) == {
        "permissions": {
            "deny": [
                *("Bash(sudo:*)", "NotebookRead(.env)", "Bash(terraform apply *)"),
                *("Bash(git push * --force*)", "Bash(make 'a b')", "Read(.env)"),
                *("Read(./secrets/**)", "Read(/top.key)", "Read(~/.ssh/id_*)", "Edit(db/**/*.sql)"),
            ],
            "allow": ["Bash"],
            "ask": ["Bash(make reset *)", "Bash(git push *)", "Edit(uv.lock)"],
        }
    }
    rules = (machine.repo / RULES).read_text()
    assert 'prefix_rule(pattern=["terraform", "apply"], decision="forbidden")' in rules
    assert 'prefix_rule(pattern=["git", "push"], decision="prompt")' in rules
    assert "force" not in rules
    table = stored(machine, "opencode.json")["permission"]["bash"]
    assert (table["terraform apply *"], table["make reset *"]) == ("deny", "ask")
    assert "git push *" not in table  # it would come after a deny entry, and weaken it
    sync(machine, {"deny": {"commands": ["make reset *"]}})
    table = stored(machine, "opencode.json")["permission"]["bash"]
    assert table == {"*": "allow", "make reset *": "deny"}
    machine.tooling("sync", "--remove")
    machine.write("builder.json", "")
    assert snapshot(machine.repo) == before


@pytest.mark.parametrize(
    "theirs",
    [
        {"edit": "ask"},
        {"bash": "ask"},
        "ask",
        {"bash": {"make *": "deny"}},
        {"bash": {"make reset *": "allow"}},
        {"bash": {"ls *": "allow"}, "*": "allow"},
    ],
)
def test_an_entry_stays_out_of_a_table_where_it_would_widen_or_lose(machine, theirs):
    text = json.dumps({"permission": theirs})
    machine.write("opencode.json", text)
    sync(machine, {"ask": {"commands": ["make reset *"]}}, ["opencode"])
    assert (machine.repo / "opencode.json").read_text() == text
    held = (machine.repo / ".builder/permissions.txt").read_text()
    assert held == "opencode ask commands make reset *\n"


def test_no_hook_is_wired_where_none_is_needed(machine):
    sync(machine, harnesses=["claude"])
    assert "hooks" not in stored(machine, SETTINGS)
    assert not (machine.repo / ".builder/hook").exists()
    sync(machine, {})
    assert {*snapshot(machine.repo)} & {".claude", ".codex", ".github", ".opencode"} == set()


def test_the_hook_denies_a_command_or_a_path_in_each_spelling(machine, fire):
    sync(machine)
    put(machine, {".env": "", "app/secrets/a": ""})
    (machine.repo / "link").symlink_to(".env")
    denied = [
        *("terraform apply", "X=1 /opt/terraform 'apply' >log", "sh -c 'cd a && terraform apply'"),
        *("git -C . push origin --force", "sudo -n ls", 'make "a b"', "cat .ENV", "wc <app/.env"),
        *("cd app && grep key secrets/a", "cat link", "head .en*", "cp top.key /tmp/x"),
        *("cat ~/.ssh/id_rsa", "echo >db/a.sql", "sed -i s/a/b/ db/x/y/a.sql"),
    ]
    for command in denied:
        assert fire(command).startswith("deny: This repository's builder.json denies"), command
    patch = {"command": "*** Begin Patch\n*** Update File: db/a.sql\n*** End Patch"}
    assert "denies editing `db/**/*.sql`" in fire(patch, tool="apply_patch")
    passed = [
        *("terraform apply-later", "echo 'terraform apply'", "grep .env .gitignore", "ls .env"),
        *("cat .env.example app/top.key db/a.sql ../.env", "echo >app/db/a.sql"),
    ]
    assert fire("; ".join(passed)) == ""


def test_an_ask_is_one_question_and_a_yes_covers_one_call(machine, fire):
    sync(machine)
    assert fire("ls && make reset now") == ""  # Codex's own rule asks
    assert fire("make reset", "copilot").startswith("ask: ")
    command = "make reset 2>&1"  # that rule misses this
    held = fire(command)
    assert "asks before running `make reset *`" in held
    machine.hook(
        "prompt", "codex", {"session_id": "s1", "prompt": re.search(r"yes \w\d+", held)[0]}
    )
    assert fire(command) == ""
    assert "asks before" in fire(command)


def test_a_yes_waits_for_the_yes_that_the_send_guard_needs(machine, fire):
    sync(machine)
    machine.git("remote", "add", "origin", "git@git.example.com:shop/shop.git")
    command, session = "git push origin main 2>&1", {"session_id": "s1"}
    call = {**session, "tool_name": "Bash", "tool_input": {"command": command}}
    for _ in range(3):
        said = fire(command) + machine.hook("pre-tool", "codex", call)
        if yes := re.search(r"yes \w\d+", said):
            machine.hook("prompt", "codex", {**session, "prompt": yes[0]})
    assert said == ""


def test_where_no_yes_can_come_an_ask_denies(machine, fire):
    spec = {"harnesses": ["antigravity"], "experimental": True, "permissions": LIMITS}
    machine.write("builder.json", json.dumps(spec))
    assert "each ask entry denies" in machine.tooling("sync").stdout
    (entry,) = stored(machine, ".agents/hooks.json")["builder"]["PreToolUse"]
    call = {"toolCall": {"name": "run_command", "args": {"CommandLine": "make reset"}}}
    result = machine.run("sh", "-c", entry["hooks"][0]["command"], stdin=json.dumps(call))
    assert "leave the call to the person" in json.loads(result.stdout)["reason"]


def test_a_path_pattern_has_the_files_that_git_would_ignore(machine):
    draw, root = random.Random(1), str(machine.repo)
    names = {"/".join(draw.choices(["a", "b", "a.k"], k=draw.randint(1, 4))) for _ in range(60)}
    for _ in range(40):
        folders = draw.choices(["a", "b", "*", "**"], k=draw.randint(0, 2))
        pattern = draw.choice(["", "/"]) + "/".join([*folders, draw.choice(["a", "*.k", "[ab]"])])
        machine.write(".gitignore", pattern)
        ignored = machine.run("git", "check-ignore", *names).stdout.split()
        assert {n for n in names if targets.has_path(pattern, [f"{root}/{n}"], root)} == {*ignored}


def test_a_damaged_list_stops_the_call_and_names_the_fix(machine, fire):
    sync(machine)
    path = machine.repo / ".builder/permissions.txt"
    path.write_bytes(b"\xef\xbb\xbf\r\n" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert "denies running" in fire("sudo ls")
    path.write_text("<<<<<<< HEAD\n")
    assert "builder sync --force" in fire("ls")
    machine.tooling("sync", "--force")
    assert fire("ls") == ""


@pytest.mark.parametrize(
    ("permissions", "words"),
    [
        ({"allow": {"commands": ["git push *"]}}, "allow"),
        ({"deny": {"commands": ["Bash(rm *)"]}}, "only the pattern"),
        ({"deny": {"commands": ["a\nb"]}}, "one line"),
        ({"deny": {"read": ["../x"]}}, "repository's root"),
        ({"deny": {"command": ["rm *"]}}, 'Rename it to "commands"'),
    ],
)
def test_a_wrong_entry_names_its_fix(machine, permissions, words):
    assert words in sync(machine, permissions, code=1).stderr


HAND_KEPT = {
    SETTINGS: """{"permissions": {
  "allow": ["Bash(git push:*)", "Read"], "defaultMode": "plan",
  "deny": ["Bash(sudo:*)", "Read(./.env)", "Write(dist/**)", "WebFetch", "Bash(*)"],
  "ask": ["Bash(make reset *)"]}}
""",
    ".codex/rules/team.rules": 'prefix_rule(\n  pattern=["npm", ["publish", "login"]],\n'
    '  decision="prompt",\n)\nprefix_rule(pattern=["ls"])\n',
    ".cursor/cli.json": '{"permissions": {"deny": ["Shell(dd)"]}}',
    "opencode.json": '{"permission": {"bash": {"*": "ask", "sudo *": "deny", "rm *": "deny", '
    '"rm tmp/*": "allow"}, "read": {"*.pem": "deny"}}}',
}


def test_init_takes_deny_and_ask_and_names_each_other_entry(machine):
    put(machine, HAND_KEPT)
    said = machine.tooling("init", "--yes", "--harness", ",".join(ALL)).stdout
    assert stored(machine, "builder.json")["permissions"] == {
        "deny": {"commands": ["sudo *", "dd *"], "read": ["./.env"], "edit": ["dist/**"]},
        "ask": {"commands": ["make reset *", "npm publish *", "npm login *"]},
    }
    for words in ("2 allow entries", "defaultMode", "WebFetch", "Bash(*)", "read *.pem"):
        assert words in said
    assert "deny (commands (sudo *, dd *), read (./.env), edit (dist/**))" in said
    assert "rm * in opencode.json, because a later entry makes an exception" in said
    before = snapshot(machine.repo)
    machine.tooling("sync")
    machine.tooling("sync", "--check")
    assert (machine.repo / SETTINGS).read_text().count("sudo") == 1
    assert "npm" not in (machine.repo / RULES).read_text()
    assert "git push" not in (machine.repo / "opencode.json").read_text()

    sync(machine, {"ask": {"commands": ["sudo *"]}, "deny": {"read": ["./.env"]}})
    listed = stored(machine, SETTINGS)["permissions"]
    assert listed["deny"] == ["Read(./.env)", "WebFetch", "Bash(*)"]
    assert listed["ask"] == ["Bash(sudo *)"]
    assert stored(machine, "opencode.json")["permission"]["bash"]["sudo *"] == "ask"
    assert stored(machine, ".cursor/cli.json")["permissions"]["deny"] == []
    machine.tooling("sync", "--remove")
    machine.write("builder.json", before["builder.json"][0].decode())
    assert snapshot(machine.repo) == before


def test_a_repository_adds_to_the_permissions_of_its_pack(machine):
    team = Team(machine)
    team.publish({}, permissions={"deny": {"commands": ["sudo *", "npm *"]}})
    pack = {"url": team.url, "without": ["permissions.deny.commands.npm *"]}
    team.consumer(machine.repo, team=pack, permissions={"deny": {"commands": ["dd *"]}})
    team.run("install")
    assert stored(machine, SETTINGS)["permissions"] == {"deny": ["Bash(sudo *)", "Bash(dd *)"]}
