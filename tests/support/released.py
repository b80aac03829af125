"""The first release of builder, taken from this repository's history."""

import subprocess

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
    path = ":".join(str(source) for source in released_checkout.glob("packages/*/src"))
    return lambda *words, **options: (
        machine.tooling(*words, env={"PYTHONPATH": path}, **options).stdout
    )
