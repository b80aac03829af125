"""Send rules, `builder explain` and the commit guard. No send here is ever run."""

import json

import pytest

from support.guarded import ORIGIN, verdict


@pytest.fixture(autouse=True)
def with_an_origin(session):
    pass


def add(machine, *words, **options):
    return machine.builder("rules", "add", *words, **options)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git push origin feat/a", "allow"),
        ("git push https://git.example.com/acme/shop.git HEAD:feat/a", "allow"),
        ("git switch -c feat/b && git push -u origin feat/b", "allow"),
        ("git push", "allow"),
        ("git push origin main", "hold"),
        ("git switch main && git push", "hold"),
        ("git push origin feat/a main", "hold"),
        ("git push --force-with-lease origin feat/a", "hold"),
        ("git push origin +feat/a", "hold"),
        ("git push origin :feat/a", "hold"),
        ("git push --all", "hold"),
        ("git push origin feat/$X", "hold"),
        ("git push git@git.example.com:other/shop.git feat/a", "hold"),
        ("git remote set-url origin git@x.example.com:a/b && git push origin feat/a", "hold"),
        ("git push origin feat/a && gh pr create --fill", "hold"),
        ("git push --no-verify origin feat/a", "hold"),
        ("git push --dry-run origin main", "pass"),
    ],
)
def test_a_rule_for_a_branch_covers_just_that(machine, command, expected):
    machine.git("switch", "-qc", "feat/a")
    add(machine, "allow", "push", "origin#feat/*")
    assert verdict(machine, command) == expected


def test_a_local_remote_that_an_earlier_command_moves_away_is_held(machine):
    machine.git("remote", "set-url", "origin", str(machine.root / "bare.git"))
    assert verdict(machine, "git push origin main") == "pass"
    assert (
        verdict(machine, "git remote set-url origin git@x.example.com:a/b; git push origin main")
        == "hold"
    )


@pytest.mark.parametrize(
    "command",
    [
        "git push origin main",
        "git push -f origin main",
        "git push --all",
        "cd .. && git -C repo push origin main",
    ],
)
def test_deny_wins(machine, session, command):
    for kind in ("push", "force-push"):
        add(machine, "allow", kind, "*", "--everywhere")
    add(machine, "deny", "push", "https://git.example.com/Acme/shop.git#main")
    decision, reason = session("claude").shell(command)
    assert decision == "deny" and "rule 3" in reason and "Do not try another route" in reason
    assert verdict(machine, "git push origin dev") == "allow"
    assert verdict(machine, "git push origin $B") == "hold"


def test_deny_wins_over_a_yes(machine, session):
    agent = session()
    agent.say(f"yes {agent.code('git push origin main')}")
    add(machine, "deny", "any", "*")
    assert "rule against it" in agent.shell("git push origin main")[1]


def test_a_rule_holds_in_its_repository_until_it_expires_or_is_removed(machine):
    other, push = machine.new_repo("other"), f"git push https://{ORIGIN} main"
    machine.git("worktree", "add", "-q", machine.root / "worktree")
    add(machine, "allow", "push", ORIGIN, "--expires", "2h")
    assert (
        verdict(machine, push) == verdict(machine, push, cwd=machine.root / "worktree") == "allow"
    )
    assert verdict(machine, push, cwd=other) == verdict(machine, f"cd {other}; {push}") == "hold"
    machine.sql("UPDATE rules SET expires = expires - 7201")
    assert verdict(machine, push) == "hold"
    for _ in range(2):
        add(machine, "allow", "push", ORIGIN, "--repo", other, "--expires", "2999-01-31")
    assert [rule["id"] for rule in machine.json("rules", "list")] == [2]
    assert verdict(machine, push, cwd=other) == "allow"
    machine.builder("rules", "remove", "2")
    machine.builder("rules", "remove", "2", code=1)
    assert verdict(machine, push, cwd=other) == "hold"


@pytest.mark.parametrize(
    ("words", "fix"),
    [
        (["allow", "pussh", "x"], "force-push"),
        (["allow", "any", "*"], "needs one kind"),
        (["allow", "push", " "], "builder explain"),
        (["allow", "push", "*", "--expires", "soon"], "7d"),
        (["allow", "push", "*", "--expires", "2001-01-01"], "future"),
        (["allow", "push", "*", "--repo", "missing"], "--everywhere"),
    ],
)
def test_a_wrong_rule_names_the_fix(machine, words, fix):
    assert fix in add(machine, *words, code=2).stderr


def test_a_sandbox_cannot_make_a_rule(machine):
    with machine.sandbox():
        assert "outside the sandbox" in add(machine, "allow", "push", "*", code=1).stderr
    assert not (machine.repo / ".builder").exists()


@pytest.mark.parametrize(
    "command", ["git push origin main", "curl -d a https://api.example.com/v1", "npm publish"]
)
def test_explain_prints_a_rule_that_covers_the_command_and_stores_nothing(machine, command):
    advice = machine.builder("explain", command).stdout.split("To allow it: builder ")[1]
    assert not machine.ledger.exists()
    machine.run("sh", "-c", f"'{machine.launcher}' {advice}")
    assert verdict(machine, command) == "allow"


def test_the_first_setup_step_is_the_preset(machine):
    assert "Setup step send-rule" in machine.start_text()
    step = machine.json("next")
    assert step["command"] == "builder rules preset everyday"
    machine.run("sh", "-c", step["command"].replace("builder", f"'{machine.launcher}'", 1))
    assert verdict(machine, "git push origin HEAD:feat/a") == "allow"
    assert machine.json("next")["id"] == "canon"


@pytest.mark.parametrize(
    "saved",
    [
        '{"commits": "conventional"}',
        '\ufeff{\r\n\t// ours\r\n\t"Commits": "Conventional",\r\n}\r\n',
    ],
)
def test_a_bad_subject_or_title_is_refused_with_the_fix(machine, session, saved):
    agent = session("claude")
    assert agent.passes("git commit -m 'did things'")
    machine.write("builder.json", saved)
    for command in ("git commit -am 'did things'", "gh pr create --title 'Did things' --body x"):
        decision, reason = agent.shell(command)
        assert decision == "deny" and "`TYPE: summary`" in reason
    assert agent.passes("git commit -m \"$(cat <<'EOF'\nfix: don't drop a row\n\nWhy.\nEOF\n)\"")


def test_builder_json_cannot_allow_a_send(machine):
    machine.write("builder.json", json.dumps({"rules": [{"effect": "allow", "kind": "push"}]}))
    assert verdict(machine, "git push origin main") == "hold"


def test_a_word_from_the_deny_list_is_held_under_a_rule(machine, session):
    agent = session()
    for kind in ("push", "forge", "mcp"):
        add(machine, "allow", kind, "*")
    machine.write(machine.state / "deny-list.txt", "\ufeff# names\r\n\r\nBlue Heron\r\n")
    machine.write("body.md", "About blue\nheron.")
    assert agent.passes("git push origin main; gh issue comment 1 -b herons; echo blue heron")
    machine.git("commit", "--allow-empty", "-m", "feat: start BLUE HERON")
    held = [
        agent.shell("git push origin main"),
        agent.shell("gh issue comment 1 -b 'blue heron'"),
        agent.shell("gh issue comment 1 --body-file body.md"),
        agent.shell('B=$(<body.md); gh issue comment 1 -b "$B"'),
        agent.shell("echo blue heron > new.md && gh issue comment 1 -F new.md"),
        agent.mcp("send_message", blocks=[{"text": "Blue\nHeron"}]),
    ]
    for number, (_, reason) in enumerate(held):
        assert "deny-list" in reason and "heron" not in reason.lower(), number


def test_a_change_of_cluster_in_the_same_call_is_held(machine):
    machine.write(machine.home / ".kube/config", "current-context: kind-dev\n")
    assert verdict(machine, "kubectl apply -f a.yaml") == "pass"
    assert verdict(machine, "kubectl config use-context prod && kubectl apply -f a.yaml") == "hold"


@pytest.mark.parametrize("rule", [["any", "*prod*"], ["push", "#production"], ["push", "*#prod*"]])
def test_a_deny_pattern_can_name_just_the_branch(machine, rule):
    add(machine, "allow", "push", "origin")
    add(machine, "deny", *rule)
    assert verdict(machine, "git push origin production") == "deny"
    assert verdict(machine, "git checkout production && git push") == "deny"
    assert verdict(machine, "git push origin dev") == "allow"
    assert "'*#main'" in add(machine, "deny", "push", "main", code=2).stderr


def test_a_push_after_a_switch_names_the_new_branch(machine):
    add(machine, "allow", "push", "origin#feat/*")
    assert verdict(machine, "git checkout -b feat/y && git push -u origin HEAD") == "allow"
    (send,) = machine.json("explain", "git checkout feat/z && git push")["sends"]
    assert (send["destination"], send["exact"]) == (f"{ORIGIN}#feat/z", False)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("python3 -c \"import subprocess; subprocess.run(['git', 'push'])\"", "hold"),
        ("python3 -c \"import os; os.system('git push')\"", "hold"),
        ("node -e \"require('child_process').execSync('npm publish')\"", "hold"),
        ("tmux new-session -d -s x 'npm publish'", "hold"),
        ("tmux send-keys -t x 'git push' Enter", "hold"),
        ("screen -dm git push", "hold"),
        ("builder statusline -- git push", "hold"),
        ("ssh-agent bash -c 'git push'", "hold"),
        ("npx concurrently ls 'npm publish'", "hold"),
        ("python3 - <<'E'\nimport subprocess\nprint('''os.system(\"git push\")''')\nE", "pass"),
        ("python3 -c \"import subprocess; subprocess.run(['git', 'log'])\"", "pass"),
        ("tmux new-session -d -s deploy 'npm run dev'; tmux send-keys \"it's\" Enter", "pass"),
        ("node src/upload.test.js; rails g controller upload", "pass"),
    ],
)
def test_a_literal_command_that_another_program_starts_is_read(machine, command, expected):
    assert verdict(machine, command) == expected


def test_a_value_from_a_file_is_not_known(machine):
    assert verdict(machine, 'curl -d a "$(<url)"') == "hold"
