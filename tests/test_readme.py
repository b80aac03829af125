"""The README's commands and picture. real/test_install.py runs the installs from git."""

import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from builder_core.harness import registry
from builder_core.plugin.verify import checks
from builder_core.plugin.verify.rig import throwaway
from support.machine import HARNESSES, ROOT
from support.real import need, program, snapshot

README = (ROOT / "README.md").read_text("utf-8")
INSTALL, MAKE = re.findall(r"```sh\n(.*?)```", README, re.S)


def test_the_readme_is_short():
    assert len(README.split()) <= 900


def test_each_harness_has_an_install_from_git():
    page = (ROOT / "docs/how-to/install-from-git.md").read_text("utf-8")
    assert ["$URL" in block for block in page.split("```")[1::2]] == [True] * len(HARNESSES)


def test_the_make_targets_exist(machine):
    """`make test` runs this test, so it is only planned here."""
    planned = machine.run("sh", "-ec", MAKE, cwd=ROOT, env={"MAKEFLAGS": "-n"})
    assert planned.returncode == 0
    assert re.findall("dev demo|verify|pytest", planned.stdout) == ["dev demo", "verify", "pytest"]


@pytest.mark.harness
def test_the_picture_shows_what_the_demo_prints_today(machine):
    def lines(root):
        text = "".join(ElementTree.parse(root / "docs/demo.svg").getroot().itertext())
        varies = r"yes [a-z]\d{3}|decision \w{6}|save \w+ \([^,]+|[\d.]+ s\b|[\d.]+ with"
        return re.sub(varies, "", text).splitlines()

    for folder in ("docs", "packages/builder-core"):
        (machine.repo / folder).mkdir(parents=True)
    (machine.bin / "codex").symlink_to(program("codex"))
    path = f"{machine.env['PATH']}:{os.path.dirname(need('node'))}"
    machine.tooling("dev", "demo", "--draw", env={"PATH": path})
    assert lines(machine.repo) == lines(ROOT), "Run `make picture`."


@pytest.mark.harness
@pytest.mark.packaging
def test_the_install(machine):
    fetch, rest = INSTALL.split("\n", 1)
    tools = {"UV_TOOL_DIR": machine.root / "tools", "UV_TOOL_BIN_DIR": machine.root / "commands"}
    env = {**os.environ, **tools, "UV_PYTHON": os.path.realpath(sys.executable)}
    source = snapshot(machine.root / "source", machine.env)
    subprocess.run(["sh", "-ec", fetch], cwd=source, env=env, check=True)  # only uv has a network
    claude = program("claude")
    with throwaway() as rig:
        harness = rig.add(registry.adapter("claude"), claude)
        rig.link("builder", str(machine.root / "commands" / "builder"))
        rig.run("sh", "-ec", rest)
        checks.at_start(harness)
