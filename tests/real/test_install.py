"""Both install routes, upgrade, uninstall and doctor, on the real binaries."""

import json
import shutil

import pytest

from builder_core.plugin.verify import checks
from builder_core.soul import text
from builder_core.system import process
from support import git_server
from support.machine import ROOT, facts
from support.real import RUNNABLE, need, person, quick_or_slow, snapshot

pytestmark = pytest.mark.harness


def doctor(harness):
    command = [str(ROOT / "bin/builder"), "doctor", harness.adapter.NAME, "--json"]
    result = process.run(command, env=harness.rig.env, cwd=str(harness.rig.project))
    return json.loads(result.out)["harnesses"][0]


def readme_block(name):
    """The commands in the manual's block for an install from git."""
    blocks = (ROOT / "docs/how-to/install-from-git.md").read_text("utf-8").split("```")[1::2]
    (block,) = (block for block in blocks if f"\n{name} " in block and "$URL" in block)
    return block.strip().split("\n", 1)[1]


def install_from_git(harness):
    rig, name = harness.rig, harness.adapter.NAME
    source = snapshot(rig.root / "source", rig.env)
    rig.run("git", "clone", "-q", "--bare", str(source), str(rig.root / "acme/builder.git"))
    rig.link("npm", need("npm"))  # a harness can run it in its clone
    with git_server.serving(rig.root, rig.env) as url:
        rig.run("env", f"URL={url}/acme/builder.git", "REF=v-test", "sh", "-ec", readme_block(name))
        for folder in facts(name).get("stale_locks", ()):
            shutil.rmtree(rig.home / folder, ignore_errors=True)
        checks.at_start(harness)


@pytest.mark.parametrize("name", RUNNABLE)
def test_the_readme_installs_from_git_and_builder_install_takes_over(real, name):
    harness = real(name, install=False)
    install_from_git(harness)
    assert doctor(harness)["installed"]
    harness.rig.builder("install", name)
    checks.at_start(harness)
    configs = harness.rig.home.glob(f".config/{name}/*.json*")
    assert not [path for path in configs if "builder@git" in path.read_text()]


@quick_or_slow()
def test_install_twice_then_uninstall_twice_in_an_odd_folder(real, name):
    harness = real(name, install=False)
    rig = harness.rig
    rig.env["XDG_DATA_HOME"] = str(rig.home / "my données [1] (new)")
    rig.env["LANG"] = "C"
    assert doctor(harness)["installed"] is False
    assert rig.builder("install") == rig.builder("install")
    assert doctor(harness)["last_hook"] is None
    checks.at_start(harness)
    report = doctor(harness)
    assert report["installed"] and report["last_hook"] and report["version"] == harness.version()

    kept = rig.home / ".config/builder/kept"
    kept.parent.mkdir(parents=True, exist_ok=True)
    kept.touch()
    assert "Your step" in rig.builder("uninstall")
    assert "not installed" in rig.builder("uninstall")
    assert kept.exists() and doctor(harness)["installed"] is False
    assert text.soul() not in harness.ask("Say hello.")[0].text


@quick_or_slow()
def test_a_second_install_replaces_an_older_plugin(real, name):
    harness = real(name)
    for old in harness.rig.home.glob("**/soul/soul.md"):
        old.write_text("An older soul.")
    harness.rig.builder("install", name)
    checks.at_start(harness)


def test_doctor_follows_the_hook_trust_of_codex(real):
    codex = real("codex")
    assert doctor(codex)["trusted"] is False
    person("codex")["trust_new_hooks"](codex.rig)
    codex.model.load([])
    codex.rig.run("codex", "exec", "Say hello.")  # with no flag that bypasses trust
    assert codex.model.requests[0].text.count(text.soul()) == 1
    codex.rig.builder("install", "codex")
    assert (doctor(codex)["trusted"], doctor(codex)["problems"]) == (True, [])

    (installed,) = codex.rig.home.glob(".codex/plugins/cache/builder/builder/*")
    (installed / "stray").touch()
    report = doctor(codex)
    assert report["trusted"] is False and "changed after" in report["problems"][0]["cause"]
