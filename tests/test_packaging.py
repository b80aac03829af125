"""Built distributions, installed away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from builder_core.harness import registry
from builder_core.plugin.verify import checks
from builder_core.plugin.verify.rig import throwaway
from support.machine import ADAPTERS
from support.real import QUICK, RUNNABLE, SLOW, need, program, snapshot

pytestmark = pytest.mark.packaging


def uv(*words, cwd=None):
    env = {
        k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
    }
    subprocess.run([need("uv"), "--quiet", *map(str, words)], cwd=cwd, env=env, check=True)


@pytest.fixture
def source(machine):
    return snapshot(machine.root / "source", machine.env)


@pytest.mark.harness
@pytest.mark.parametrize("route", ["wheels", "git"])
def test_the_plugin_outlives_the_environment_that_installed_it(machine, source, route):
    environment = machine.root / "environment"
    wanted = [f"git+file://{source}"]
    if route == "wheels":
        uv("build", "--all-packages", cwd=source)  # each wheel comes from its sdist
        wanted = [p for p in source.glob("dist/*.whl") if not p.name.startswith("builder_all-")]
        assert len(wanted) == len(ADAPTERS) + 1
    uv("venv", "--python", sys.executable, environment, cwd=machine.root)
    uv("pip", "install", "--python", environment, *wanted, cwd=machine.root)
    (installed,) = environment.glob("lib/*/site-packages")
    shipped = {p.relative_to(top) for top in source.glob("packages/*/src") for p in top.rglob("*")}
    shipped |= {"builder_core" / p.relative_to(source) for p in source.glob("skills/**/*")}
    assert [path for path in shipped if not (installed / path).exists()] == []
    shutil.rmtree(source)
    names = QUICK if route == "git" else [name for name in RUNNABLE if name not in SLOW]
    found = {name: program(name) for name in names}
    with throwaway() as rig:
        harnesses = [rig.add(registry.adapter(name), path) for name, path in found.items()]
        rig.run(str(environment / "bin/builder"), "install")
        shutil.rmtree(environment)
        for harness in harnesses:
            checks.at_start(harness)


def test_one_adapter_builds_alone_and_holds_its_own_files(source):
    uv("build", "--package", "builder-opencode", cwd=source)
    (wheel,) = source.glob("dist/*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {"builder_opencode/plugin.js", "builder_opencode/mapping.md"} <= set(names)
    assert all(name.startswith("builder_opencode") for name in names)
