"""The everyday preset, and rules that ask. No send here is ever run."""

import json

import pytest

from builder_core.guards import preset
from builder_core.guards.classifier.send import Send
from support.guarded import ORIGIN, verdict

GIVE = ("rules", "preset", "everyday")
ELSEWHERE = "git@git.example.com:other/shop.git"
PUSH = "git push origin work"


@pytest.fixture(autouse=True)
def on_a_work_branch(machine, session):
    machine.git("update-ref", "refs/remotes/origin/shop-line", "HEAD")
    machine.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/shop-line")
    machine.git("switch", "-qc", "work")


ROUTINE = [
    "git push -u origin HEAD",
    'git push origin "$(git branch --show-current)"',
    "git switch -c other && git push -u origin HEAD",
    "git push --force-with-lease origin work",
    "git push origin work && gh pr create --fill",
    "gh pr edit 3 --body x; gh pr ready 3; gh pr comment 3 -b x; gh run rerun 9",
]
RISKY = [
    "git push origin shop-line",
    "git push origin HEAD:main",
    "git push origin work release/2",
    "git push --force-with-lease origin develop",
    "git switch main && git push origin HEAD",
    "git push -f origin work",
    "git push origin :work",
    "git push --tags",
    "git push origin $BRANCH",
    f"git push {ELSEWHERE} work",
    f"git remote set-url origin {ELSEWHERE} && {PUSH}",
    "gh pr merge 3",
    "gh pr review 3 --approve",
    "gh release create v1",
    "gh pr comment 3 -b x -R other/shop",
    "GH_REPO=other/shop gh pr create --fill",
    "gh repo set-default other/shop && gh pr create --fill",
    f"{PUSH} && npm publish",
]


def test_it_allows_routine_work_and_nothing_else(machine):
    machine.builder(*GIVE)
    expected = {**dict.fromkeys(ROUTINE, "allow"), **dict.fromkeys(RISKY, "hold")}
    assert {command: verdict(machine, command) for command in expected} == expected


def test_a_work_branch_can_have_any_name_but_a_long_lived_one():
    lasting = "Main develop production release/a release-1.2 v2 3.12 1.x 7-1-stable gh-pages"
    work = "fix release-notes main-menu dev/ana/menu 123 2024-cleanup hotfix/1.2 product v2-api"
    sends = (
        Send("push", "", "", act="push-branch", place=ORIGIN, branch=branch)
        for branch in f"{lasting} {work}".split()
    )
    assert [send.branch for send in sends if preset.covers([ORIGIN], send, None)] == work.split()


@pytest.mark.parametrize("scope", [[], ["--everywhere"]])
def test_a_later_change_of_remotes_does_not_widen_it(machine, session, scope):
    machine.builder(*GIVE, *scope, cwd=machine.home if scope else None)
    machine.start_text()
    agent = session()
    machine.git("remote", "add", "upstream", ELSEWHERE)
    machine.git("remote", "set-head", "origin", "-d")
    assert agent.passes(PUSH)
    for command in ("git push upstream work", "gh pr create --fill", "git push origin shop-line"):
        assert not agent.passes(command), command
    machine.builder(*GIVE, *scope)
    assert agent.passes("git push upstream work") and len(machine.json("rules", "list")) == 1


def test_everywhere_needs_a_session_in_that_repository(machine, session):
    machine.builder(*GIVE, "--everywhere", cwd=machine.home)
    clone, agent = machine.new_repo("clone"), session()
    machine.git("remote", "add", "origin", ELSEWHERE, cwd=clone)
    push = f"cd {clone} && git push origin main:work"
    assert verdict(machine, push, cwd=clone) == "allow"
    assert agent.passes(PUSH) and not agent.passes(push)
    machine.git("remote", "set-url", "origin", "git@git.example.com:third/shop.git")
    assert not agent.passes(PUSH)
    machine.start_text(fields={"cwd": str(clone)})
    assert agent.passes(push)


@pytest.mark.parametrize("way", ["cd {} && git", "git -C {}", "git --git-dir={}/.git"])
def test_a_push_is_judged_by_the_repository_that_it_leaves(machine, session, way):
    other, agent = machine.new_repo("other"), session()
    machine.git("remote", "add", "origin", ELSEWHERE, cwd=other)
    push = way.format(other) + " push origin main:work"
    machine.builder(*GIVE)
    assert not agent.passes(push)
    machine.builder(*GIVE, cwd=other)
    assert agent.passes(push)
    machine.builder("rules", "add", "deny", "push", "*", cwd=other)
    assert verdict(machine, push) == "deny" and agent.passes(PUSH)


def test_it_is_shown_listed_and_removed_as_one_thing(machine, session, released):
    agent = session()
    assert preset.COMMAND in agent.shell(PUSH)[1]
    assert preset.COMMAND not in agent.shell("git push origin main")[1]
    assert preset.COMMAND in machine.builder("explain", PUSH).stdout
    shown = machine.builder(*GIVE).stdout
    assert ORIGIN in shown and "open a pull request" in shown and "a merge" in shown
    assert "preset everyday" in machine.builder("explain", PUSH).stdout
    assert json.loads(released("explain", PUSH, "--json"))["verdict"] == "hold"
    (rule,) = machine.json("rules", "list")
    machine.builder("rules", "remove", rule["id"])
    assert verdict(machine, PUSH) == "hold"


def test_it_needs_a_remote_and_says_when_the_default_branch_is_unknown(machine):
    assert "set-head" not in machine.builder(*GIVE).stdout
    machine.git("remote", "set-head", "origin", "-d")
    assert "set-head" in machine.builder(*GIVE).stdout
    assert "git remote add" in machine.builder(*GIVE, cwd=machine.new_repo("new"), code=1).stderr


def test_the_agent_cannot_give_it_to_itself(machine, session):
    agent, inside = session(), {"CODEX_THREAD_ID": "s1"}
    code = agent.code(preset.COMMAND)
    assert "own terminal" in machine.builder(*GIVE, env=inside, code=1).stderr
    agent.say(f"yes {code}")
    assert agent.passes(preset.COMMAND)
    machine.builder(*GIVE, env=inside)


def test_a_limit_wins_over_the_preset_on_each_route(machine):
    machine.git("remote", "set-url", "origin", "git@github.com:acme/shop.git")
    curl = 'curl -d \'{"body": "x"}\' https://api.github.com/repos/acme/shop/issues/3/comments'
    machine.builder(*GIVE)
    assert verdict(machine, curl) == "allow"
    machine.builder("rules", "add", "ask", "push", "origin#work")
    machine.builder("rules", "add", "deny", "forge", "origin")
    commands = (PUSH, "git push origin work:other", "gh pr comment 3 -b x", curl)
    assert [verdict(machine, each) for each in commands] == ["hold", "allow", "deny", "hold"]


def test_ask_stands_between_deny_and_allow(machine, session):
    for rule in ("allow push origin", "ask push origin#ma*", "deny push origin#master"):
        machine.builder("rules", "add", *rule.split())
    listed = [(rule["id"], rule["effect"]) for rule in machine.json("rules", "list")]
    assert listed == [(1, "allow"), (2, "ask"), (3, "deny")]
    pushes = [f"git push origin {branch}" for branch in ("work", "main", "master")]
    assert [verdict(machine, push) for push in pushes] == ["allow", "hold", "deny"]
    agent = session()
    agent.say(f"always {agent.code(pushes[1])}")
    assert agent.passes(pushes[1]) and not agent.passes(pushes[1])


def test_a_message_that_a_rule_asks_about_is_a_draft(machine):
    machine.builder("rules", "add", "allow", "message", "*")
    machine.builder("rules", "add", "ask", "message", "#news")
    assert machine.json("reach", "room", "#news", "hello")["verdict"] == "draft"


@pytest.mark.parametrize("end", ["remove", "released remove", "expiry"])
def test_the_release_passes_no_more_under_an_ask_rule(machine, released, end):
    def both(push="git push origin main"):
        return verdict(machine, push), json.loads(released("explain", push, "--json"))["verdict"]

    machine.builder("rules", "add", "allow", "push", "*")
    machine.builder("rules", "add", "ask", "push", "origin#main", "--expires", "1h")
    assert both() == ("hold", "deny") and both("git push origin $B") == ("hold", "hold")
    if end == "expiry":
        machine.sql("UPDATE rules SET expires = expires - 3601")
    else:
        (machine.builder if end == "remove" else released)("rules", "remove", "2")
    assert both() == ("allow", "allow")
    machine.builder("rules", "add", "deny", "push", "origin#main")
    assert both() == ("deny", "deny")
