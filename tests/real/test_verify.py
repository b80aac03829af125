"""`builder verify` on the real binaries."""

import json

import pytest

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.plugin.verify import suite
from builder_core.soul import text
from support.real import LATER, RUNNABLE, need, program, quick_or_slow


@pytest.mark.harness
@pytest.mark.parametrize(
    "pinned", [*RUNNABLE, *(pytest.param(n, marks=pytest.mark.slow) for n in LATER)]
)
def test_every_check_passes(machine, pinned):
    name = pinned.partition("@")[0]
    for each in (name, next(other for other in RUNNABLE if other != name)):
        found = program(pinned if each == name else each)
        (machine.bin / registry.adapter(each).PROGRAMS[0]).symlink_to(found)
    (machine.bin / "node").symlink_to(need("node"))
    printed = machine.tooling("verify", name, "--json", timeout=600).stdout
    (result,) = json.loads(printed)
    assert result["result"] == "passed" and result["version"]
    assert all(check["passed"] for check in result["checks"])
    assert [check["check"] for check in result["checks"]] == list(map(suite.title, suite.CHECKS))
    assert [path.name for path in machine.home.iterdir()] == [".gitconfig"]


@pytest.mark.harness
@pytest.mark.parametrize("check", suite.CHECKS, ids=lambda check: check.__name__)
def test_each_check_fails_when_the_plugin_is_absent(real, check):
    with pytest.raises(BuilderError):
        check(real("claude", "codex", install=False)[0])


@pytest.mark.harness
@quick_or_slow()
def test_the_soul_arrives_when_the_python_files_are_gone(real, name):
    harness = real(name)
    for core in harness.rig.home.glob("**/packages/builder-core"):
        core.rename(core.with_name("gone"))
    first = harness.ask("Say hello.")[0].text
    assert first.count(text.soul()) == 1
    assert "The guards of builder are off" in first


def test_a_harness_that_did_not_run_is_not_a_pass(machine):
    results = json.loads(machine.tooling("verify", "cursor", "codex", "--json", code=1).stdout)
    assert [(r["result"], r["version"], r["checks"]) for r in results] == [
        ("not run", None, [])
    ] * 2
    assert "--fetch" in results[1]["cause"]
