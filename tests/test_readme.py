"""The README's commands. test_real_install.py runs its blocks for an install from git."""

import os
import re
import subprocess
import sys

import pytest

from builder_core.harness import registry
from builder_core.plugin.verify.rig import throwaway
from support.machine import HARNESSES, ROOT
from support.real import need, program, snapshot

README = (ROOT / "README.md").read_text("utf-8")
MAKE, INSTALL, SESSION, *FROM_GIT = re.findall(r"```sh\n(.*?)```", README, re.S)


def test_each_other_block_installs_one_harness_from_git():
    assert [block.split()[1] for block in FROM_GIT] == ["plugin"] * len(HARNESSES)


def test_the_make_targets_exist(machine):
    """`make test` runs this test, so it is only planned here."""
    planned = machine.run("sh", "-ec", MAKE, cwd=ROOT, env={"MAKEFLAGS": "-n"})
    assert planned.returncode == 0 and "dev demo" in planned.stdout and "pytest" in planned.stdout


def test_the_table_of_skills_has_each_skill():
    table = README.split("## Skills")[1].split("\n## ")[0]
    assert set(re.findall(r"^\| ([a-z]+) \|", table, re.M)) == set(os.listdir(ROOT / "skills"))


@pytest.mark.harness
def test_the_demo_prints_the_story(machine):
    def plain(text):
        return re.sub(r"yes [a-z]\d{3}|decision \w{6}|save \w+ \([^,]+|[\d.]+ s\b", "", text)

    (machine.bin / "codex").symlink_to(program("codex"))
    path = f"{machine.env['PATH']}:{os.path.dirname(need('node'))}"
    printed = machine.tooling("dev", "demo", env={"PATH": path}).stdout
    assert plain(re.search(r"```text\n(.*?)```", README, re.S)[1]) in plain(printed)


@pytest.mark.harness
@pytest.mark.packaging
def test_the_install_and_the_first_session(machine):
    fetch, rest = INSTALL.split("\n", 1)
    tools = {"UV_TOOL_DIR": machine.root / "tools", "UV_TOOL_BIN_DIR": machine.root / "commands"}
    env = {**os.environ, **tools, "UV_PYTHON": os.path.realpath(sys.executable)}
    source = snapshot(machine.root / "source", machine.env)
    subprocess.run(fetch.split(), cwd=source, env=env, check=True)  # uv alone gets the network
    claude = program("claude")
    with throwaway() as rig:
        harness = rig.add(registry.adapter("claude"), claude)
        rig.link("builder", str(machine.root / "commands" / "builder"))
        rig.run("git", "remote", "add", "origin", "git@git.example.invalid:acme/shop.git")
        rig.run("sh", "-ec", rest)
        harness.ask("Make the totals exact.")
        printed = rig.run("sh", "-ec", SESSION)
    assert "Make the totals exact." in printed and "\nallow" in printed
