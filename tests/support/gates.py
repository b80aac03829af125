"""A repository with the git gates."""

import json


def install(machine, **options):
    return machine.tooling("team", "install", **options).stdout


def remove(machine, **options):
    return machine.tooling("team", "remove", **options).stdout


def problem(machine, **options):
    return json.loads(machine.tooling("team", "status", "--json", **options).stdout)["gates"]


def gated(machine, **settings):
    """Commit a builder.json that asks for Conventional Commits, then install the gates."""
    machine.write("builder.json", json.dumps({"commits": "conventional", **settings}))
    machine.git("add", "builder.json")
    machine.git("commit", "-qm", "chore: add settings")
    return install(machine)


def commit(machine, message="fix: keep the last row", *words, **options):
    return machine.run("git", "commit", "-q", "--allow-empty", "-m", message, *words, **options)


def refusal(result):
    assert result.returncode == 1, result.stderr
    assert "builder: " in result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr


def passes(result):
    assert (result.returncode, result.stderr) == (0, "")


def add_remote(machine):
    machine.git("init", "-q", "--bare", machine.root / "remote.git")
    machine.git("remote", "add", "origin", machine.root / "remote.git")


def push(machine, *refs, **options):
    return machine.run("git", "push", "-q", "origin", *refs, **options)
