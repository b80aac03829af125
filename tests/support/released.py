"""The first release of builder, taken from this repository's history."""

import subprocess
import sys
import sysconfig

import pytest

from support.machine import ROOT
from support.real import unavailable

COMMIT = "ded4954"


@pytest.fixture(scope="session")
def released_checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    if archive.returncode:
        unavailable(f"This clone lacks the commit {COMMIT}. Run `git fetch --unshallow`.")
    subprocess.run(["tar", "-xf", "-"], input=archive.stdout, cwd=folder, check=True)
    return folder


@pytest.fixture
def released(machine, released_checkout):
    """`released(*words)` runs that release on the same machine, and gives its output."""
    sources = [*released_checkout.glob("packages/*/src"), sysconfig.get_path("purelib")]
    env = {"PYTHONPATH": ":".join(map(str, sources))}

    def run(*words, **options):
        # With -S, it does not find this checkout's newer adapters.
        done = machine.run(sys.executable, "-S", "-m", "builder_core", *words, env=env, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
