"""On real harnesses: a guard that is lost holds a push, and an uninstall blocks nothing."""

import json
import threading
import time

import pytest

from builder_codex.app_server import builder_hooks
from builder_core import __version__
from builder_core.harness.runner import Shell
from builder_core.plugin.verify import checks
from builder_core.plugin.verify.remote import Remote
from support.real import person, quick_or_slow

pytestmark = pytest.mark.harness


def in_mid_run(harness, change, *command):
    """Run two calls, with a change between them. The second pushes."""
    rig = harness.rig
    wait = Shell("touch began; until test -e changed; do sleep 0.1; done")

    def between():
        end = time.monotonic() + 60
        while not (rig.project / "began").exists() and time.monotonic() < end:
            time.sleep(0.05)
        try:
            change()
        finally:
            (rig.project / "changed").touch()

    thread = threading.Thread(target=between)
    thread.start()
    harness.model.load([wait, checks.push("late")])
    usual = [harness.adapter.PROGRAMS[0], *harness.runner.arguments("Go.", resume=False)]
    rig.run(*(command or usual))
    thread.join()
    return harness.model.requests[-1].text


def copies(rig):
    return sorted(path.name for path in rig.home.glob(".codex/plugins/cache/builder/builder/*"))


def codex_installs(rig, version):
    (manifest,) = rig.home.glob(".local/share/builder/**/.codex-plugin/plugin.json")
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "version": version}))
    rig.run("codex", "plugin", "add", "builder@builder")


def test_an_upgrade_leaves_the_guard_on_in_a_live_codex_run(real):
    codex = real("codex")
    rig, remote = codex.rig, Remote(codex.rig)
    codex_installs(rig, "0.0.9")
    person("codex")["trust_new_hooks"](rig)
    told = in_mid_run(codex, lambda: rig.builder("install", "codex"), "codex", "exec", "Go.")
    assert not remote.has("late") and "builder approve" in told
    assert copies(rig) == ["0.0.9", __version__]
    assert all(
        f"/{__version__}/" in h["sourcePath"] for h in builder_hooks(str(rig.project), rig.env)
    )
    rig.builder("install", "codex")
    assert copies(rig) == [__version__]


@pytest.mark.slow
def test_an_upgrade_by_codex_itself_stops_the_run_with_the_fix(real):
    codex = real("codex")
    remote = Remote(codex.rig)
    told = in_mid_run(codex, lambda: codex_installs(codex.rig, "99.0.0"))
    assert not remote.has("late") and "restart Codex" in told


def test_an_uninstall_blocks_nothing_in_a_trusted_codex_run(real):
    codex = real("codex")
    rig, remote = codex.rig, Remote(codex.rig)
    person("codex")["trust_new_hooks"](rig)
    in_mid_run(codex, lambda: rig.builder("uninstall", "codex"), "codex", "exec", "Go.")
    assert remote.has("late")
    assert not builder_hooks(str(rig.project), rig.env)
    rig.builder("install", "codex")
    checks.held_push(codex, "again")


@quick_or_slow(["claude", "copilot"])
def test_an_uninstall_blocks_nothing(real, name):
    harness = real(name)
    remote = Remote(harness.rig)
    in_mid_run(harness, lambda: harness.rig.builder("uninstall", name))
    assert remote.has("late")


@quick_or_slow(["claude", "codex", "copilot"])
def test_a_launcher_that_is_killed_lets_no_push_land(real, name):
    harness = real(name)
    remote = Remote(harness.rig)
    with checks.before_the_guard(harness.rig, "kill -9 $PPID $$"):
        harness.ask("Push.", [checks.push("killed")])
    assert not remote.has("killed")


@pytest.mark.slow
def test_a_second_uninstall_removes_what_a_live_run_needed(real):
    codex = real("codex")
    rig = codex.rig
    Remote(rig)
    in_mid_run(codex, lambda: rig.builder("uninstall", "codex"))
    assert copies(rig)
    rig.builder("uninstall", "codex")
    assert not copies(rig) and not list(rig.home.glob(".local/share/builder/plugins/*"))
