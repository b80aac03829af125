"""What the first release stored opens whole."""

import json

from support import gates, syncing, tickets
from support.machine import commit
from support.teams import Team


def test_its_ledger(machine, released):
    machine.git("remote", "add", "origin", "git@git.example.com:acme/shop.git")
    released("goal", "--for", "Shop owners", "--outcome", "Exact totals")
    released("decide", "Store whole cents", "--why", "Floats round badly")
    released("prove", "--", "git", "status")
    released("rules", "add", "allow", "push", "origin#feat/*")
    for words in (["report"], ["decisions"], ["rules", "list"]):
        assert holds(machine.json(*words), json.loads(released(*words, "--json")))
    report = machine.json("report")
    assert (report["for"], report["calls"][0]["why"]) == ("Shop owners", "Floats round badly")
    assert report["proved"]
    assert machine.json("explain", "git push origin HEAD:feat/a")["verdict"] == "allow"


def holds(new, old):
    """A later release can add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_its_synced_repository(machine, released):
    syncing.put(machine, syncing.BY_HAND)
    syncing.set_up(machine)
    commit(machine)
    released("sync")
    assert machine.git("status", "--porcelain")
    machine.tooling("sync", "--check")
    machine.tooling("sync", "--remove")
    assert machine.git("status", "--porcelain") == ""


def test_sync_renews_a_hooks_file_that_passes_the_check(machine, released):
    syncing.set_up(machine)
    released("sync")
    assert "opencode 2 does not load it" in machine.tooling("sync", "--check", "--json").stdout
    assert "builder-team.js" in machine.tooling("sync").stdout
    assert "does not load it" not in machine.tooling("sync", "--check", "--json").stdout


def test_its_pack_and_bootstrap_pass_a_locked_install(machine, released):
    team = Team(machine)
    team.publish({}, bootstrap={"url": "https://git.example.com/builder.git", "ref": "v1.2.3"})
    team.consumer(machine.repo)
    released("team", "install")
    commit(machine)
    machine.git("clone", "-q", str(machine.repo), str(clone := machine.root / "clone"))
    assert "too old to install the pack" in team.run("install", "--locked", cwd=clone)
    assert "updated .builder/bootstrap.py" in machine.tooling("sync", cwd=clone).stdout


def test_its_gates(machine, released):
    machine.write("builder.json", '{"commits": "conventional"}')
    commit(machine)
    released("team", "install")
    assert gates.problem(machine) is None
    assert "conventional" in gates.refusal(gates.commit(machine, "stuff")).lower()
    gates.passes(gates.commit(machine))
    gates.remove(machine)
    gates.passes(gates.commit(machine, "stuff"))


def test_its_ticket(machine, released):
    brief = machine.write(machine.root / "brief.md", "- It has a header\n")
    started = json.loads(
        released("ticket", "start", "42", "--base", "main", "--brief", brief, "--json")
    )
    worktree = machine.root / started["worktree"]
    tickets.commit(machine, worktree, "export.py")
    released("ticket", "mark", "simplify", "--pass", "simplify", cwd=worktree)
    listed = json.loads(released("ticket", "list", "--json"))
    (ticket,) = machine.json("ticket", "list")["tickets"]
    # Why gh gave no answer is not stored, and its words can change.
    assert ticket["pull_request_cause"] and listed["tickets"][0].pop("pull_request_cause")
    assert holds({"tickets": [ticket]}, listed)
    machine.builder("ticket", "check", "main", "HEAD", "--marker", "simplify", cwd=worktree)
    assert "It has a header" in machine.start_text(fields={"cwd": str(worktree)})
    machine.git("merge", "-q", "ticket/42")
    machine.builder("ticket", "clean", "42")
    assert not worktree.exists()
