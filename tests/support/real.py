"""Real harnesses at their pinned versions, in the rig that `builder verify` uses."""

import json
import os
import runpy
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from builder_core.errors import BuilderError
from builder_core.harness import registry, runner
from builder_core.plugin.verify import binaries
from builder_core.plugin.verify.rig import throwaway
from builder_core.system import process
from support.machine import HARNESSES, ROOT, facts

RUNNABLE = [name for name in HARNESSES if runner.find(name)]
LATER = [f"{n}@{major}" for n in RUNNABLE for major in getattr(runner.find(n), "LATER_MAJORS", ())]
SLOW = [name for name in RUNNABLE if getattr(runner.find(name), "SLOW_START", False)]
#: A run of one of these costs about a second. Each other one costs several.
QUICK = [name for name in RUNNABLE if facts(name).get("is_quick")]


def quick_or_slow(names=RUNNABLE):
    """For a test that the usual run needs on only some harnesses."""
    cases = [pytest.param(n, marks=[] if n in QUICK else pytest.mark.slow) for n in names]
    return pytest.mark.parametrize("name", cases)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """CI has no time for each shared test on a harness that is slow to start."""
    for item in items:
        given = item.callspec.params.values() if hasattr(item, "callspec") else ()
        marks = {mark.name for mark in item.iter_markers()}
        if "harness" in marks and any(v in SLOW for v in given):
            item.add_marker("slow")


def unavailable(reason):
    """On a contributor's machine, a missing program skips its tests. In CI it fails them."""
    if os.environ.get("BUILDER_TESTS_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


def need(name):
    return shutil.which(name) or unavailable(f"{name} is not on PATH")


def program(name):
    """`name` is a harness, or one of its later major versions, such as "opencode@2"."""
    name, _, major = name.partition("@")
    adapter, found = registry.adapter(name), registry.runner(name, major)
    installed = process.find(adapter.PROGRAMS)
    if installed and found.NPM_PACKAGE.rpartition("@")[2] == _npm_version(installed):
        return installed
    try:
        return binaries.fetch(adapter, found)
    except BuilderError as error:
        return unavailable(str(error))


def _npm_version(path):
    """Read the version from the package, so that no harness runs in the real home."""
    for folder in list(Path(path).resolve().parents)[:2]:
        if (folder / "package.json").is_file():
            return json.loads((folder / "package.json").read_bytes()).get("version")
    return None


def person(name):
    """What a person does by hand in this harness: the functions in its `tests/person.py`."""
    return runpy.run_path(str(ROOT / f"packages/builder-{name}/tests/person.py"))


def snapshot(target, env):
    """Commit the working tree, as it is now, to a new repository with the tag v-test."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)
    for words in ("init -q -b main", "add -A", "commit -q -m snapshot", "tag v-test"):
        subprocess.run(["git", *words.split()], cwd=target, env=env, check=True)
    return target


@pytest.fixture
def real():
    """`real("claude", "codex")` gives those harnesses in one new rig."""
    with ExitStack() as exits:

        def start(*names, install=True):
            found = [program(name) for name in names]  # before the network is cut
            names = [name.partition("@")[0] for name in names]
            rig = exits.enter_context(throwaway())
            harnesses = [rig.add(registry.adapter(n), path) for n, path in zip(names, found)]
            if install:
                rig.builder("install", *names)
            return harnesses[0] if len(names) == 1 else harnesses

        yield start
