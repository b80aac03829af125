"""What `builder doctor` says of an install that a harness lists, and that can still be off."""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest

from builder_core import __version__
from builder_core.plugin import install, staleness
from support.machine import ROOT


@pytest.fixture
def plugin(machine):
    folder = machine.home / ".local/share/builder/plugins/opencode"
    install.write(str(folder))
    config = machine.home / ".config/opencode/opencode.json"
    machine.write(config, json.dumps({"plugin": [str(folder)]}))
    machine.program("opencode", "echo 1.19.5")
    return folder


def causes(machine, code):
    report = machine.json("doctor", "opencode", code=code)
    return [p["cause"] for p in report["problems"] + report["harnesses"][0]["problems"]]


def log_a_session(machine, at):
    path = machine.write(machine.home / ".local/share/opencode/opencode.db", "")
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            f"CREATE TABLE session AS SELECT 's' id, 1 time_created, {at * 1000} time_updated;"
            "CREATE TABLE message (session_id, time_updated);"
            "CREATE TABLE part (session_id, time_updated);"
        )


@pytest.mark.parametrize(("version", "code"), [("1.99.0", 0), ("2.30.1", 0), ("10.0.0-beta", 1)])
def test_a_major_version_that_is_not_verified(machine, plugin, version, code):
    machine.program("opencode", f"echo opencode v{version}")
    assert ["verified up to opencode 2.x" in c for c in causes(machine, code)] == [True] * code


def test_a_harness_that_ran_with_no_hook(machine, plugin):
    now = time.time()
    os.utime(plugin, (now - 60, now - 60))
    log_a_session(machine, now - 90)
    assert causes(machine, 0) == []
    log_a_session(machine, now - 30)
    assert "no hook has fired since the install" in causes(machine, 1)[0]
    machine.hook("session-start", "opencode")
    assert causes(machine, 0) == []


@pytest.mark.parametrize(("version", "code"), [("0.0.9", 1), (__version__, 0), ("99.0.0", 0)])
def test_a_plugin_that_is_older_than_the_command(machine, plugin, version, code):
    source = plugin / "packages/builder-core/src/builder_core/__init__.py"
    source.write_text(source.read_text("utf-8").replace(__version__, version), "utf-8")
    assert [version in cause for cause in causes(machine, code)] == [True] * code


@pytest.mark.parametrize(
    ("said", "code"), [("2.9.5", 1), ("2.29.2", 1), ("2.30.0", 0), ("2.100.1 (Apple Git-1)", 0)]
)
def test_the_minimum_git(machine, plugin, said, code):
    machine.program("git", f"echo 'git version {said}'")
    assert [f"git {said} lacks" in cause for cause in causes(machine, code)] == [True] * code


def test_the_readme_states_the_minimum_git():
    assert f"git {staleness.MINIMUM_GIT} or later" in (ROOT / "README.md").read_text("utf-8")
