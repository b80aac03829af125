"""The bootstrap on the real binaries, with builder's repository served on loopback."""

import json
import shutil
import subprocess

import pytest

from builder_core.soul import text
from builder_core.sync import sources
from support import git_server
from support.machine import ROOT
from support.real import person, snapshot

NAMES = [name for name, surface in sources.all_surfaces().items() if surface.plugin]
pytestmark = [pytest.mark.harness, pytest.mark.parametrize("name", NAMES)]


def pin(rig, url, ref, **more):
    settings = {"harnesses": NAMES, "bootstrap": {"url": url, "ref": ref, **more}}
    (rig.project / "builder.json").write_text(json.dumps(settings))
    rig.builder("sync")


def session(harness):
    """What the model gets in a session that bypasses no trust. None if it gets nothing."""
    rig, name = harness.rig, harness.adapter.NAME
    words = harness.runner.arguments("Say hello.", resume=False)
    harness.model.load([])
    command = [name, *(word for word in words if "bypass" not in word)]
    subprocess.run(
        command, env=rig.env, cwd=rig.project, input=b"", capture_output=True, timeout=120
    )
    return harness.model.requests[0].text if harness.model.requests else None


def test_a_fresh_clone_and_an_empty_home_get_builder(real, name):
    harness = real(name, install=False)
    rig, trust = harness.rig, person(name).get("trust_new_hooks")
    source = snapshot(rig.root / "source", rig.env)
    version = json.loads((source / "package.json").read_text())["version"]
    with git_server.serving(rig.root, rig.env) as url:
        pin(rig, f"{url}/builder.git", "v-test", version=version)
        rig.run("sh", "-ec", "git add -A; git commit -qm 'chore: add the bootstrap'")
        origin = rig.project.rename(rig.root / "origin")
        subprocess.run(["git", "clone", "-q", origin, rig.project], env=rig.env, check=True)
        for written in (".cache/builder", ".config/builder", ".local/share/builder"):
            shutil.rmtree(rig.home / written, ignore_errors=True)
        if trust:
            assert len(trust(rig)) == 2

        assert session(harness) is None  # the source is not there yet
        source.rename(rig.root / "builder.git")
        assert f"builder {version} is installed" in session(harness)
        if trust:
            assert all(key.startswith("builder@") for key in trust(rig))

    later = session(harness)  # with the server gone
    assert later.count(text.soul()) == 1
    assert "Tell the person this" not in later
    assert rig.run("git", "status", "--porcelain", "--ignored") == ""


def small_source(rig, folder):
    """Only builder's manifests, at the tags v1.0.0 and v2.0.0."""
    rig.run("git", "init", "-q", str(folder))
    for part in (".claude-plugin", ".codex-plugin", ".agents"):
        shutil.copytree(ROOT / part, folder / part)
    for version in ("1.0.0", "2.0.0"):
        for manifest in folder.glob("*/plugin.json"):
            manifest.write_text(json.dumps({"name": "builder", "version": version}))
        steps = 'cd "$1"; git add -A; git commit -qm "$2"; git tag "$2"'
        rig.run("sh", "-ec", steps, "sh", str(folder), f"v{version}")


def test_the_pin_the_hold_and_the_choices_of_the_person(real, name):
    rig = real(name, install=False).rig
    commands = sources.all_surfaces()[name].plugin
    small_source(rig, rig.root / "builder.git")
    small_source(rig, rig.root / "other")

    def bootstrap():
        command = ["python3", ".builder/bootstrap.py", name]
        result = subprocess.run(
            command, env=rig.env, cwd=rig.project, capture_output=True, text=True
        )
        return result.stdout + result.stderr

    def installed():
        listed = json.loads(rig.run(*commands.plugins[0]))
        rows = listed["installed"] if isinstance(listed, dict) else listed
        return [(r["version"], r["enabled"]) for r in rows if "builder@builder" in r.values()]

    with git_server.serving(rig.root, rig.env) as url:
        pin(rig, f"{url}/builder.git", "v1.0.0")
        rig.run(name, "plugin", "marketplace", "add", str(rig.root / "other"))
        said = bootstrap()
        assert f"comes from {rig.root / 'other'}" in said
        assert installed() == []
        rig.run("sh", "-c", said.split("`")[1])  # the fix
        assert "1.0.0 is installed" in bootstrap()

        pin(rig, f"{url}/builder.git", "v2.0.0")
        (rig.project / ".builder/hold").write_text("a" * 40 + "\r\n")
        assert (bootstrap(), installed()) == ("Nothing to do.\n", [("1.0.0", True)])
        (rig.project / ".builder/hold").unlink()
        assert "2.0.0 is installed" in bootstrap()
        assert installed() == [("2.0.0", True)]

        pin(rig, f"{url}/builder.git", "v1.0.0")
        person(name)["disable_plugin"](rig)
        assert (bootstrap(), installed()) == ("Nothing to do.\n", [("2.0.0", False)])
