"""A remote claim whose ssh asks for a passphrase. The remote is a local bare repository."""

import os
import sys

import pytest

START = ("ticket", "start", "42", "--base", "main", "--remote", "origin", "--yes")
SSH = """read -r phrase </dev/tty && [ "$phrase" = sesame ] || { echo no passphrase >&2; exit 255; }
for last; do :; done
exec sh -c "git ${last#git-}"
"""
IN_A_TERMINAL = """import os, pty, sys
child, terminal = pty.fork()
if not child:
    os.execv(sys.argv[1], sys.argv[1:])
os.write(terminal, b"sesame\\n")
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


@pytest.fixture
def bare(machine):
    path = machine.root / "origin.git"
    machine.git("init", "-q", "--bare", path)
    machine.program("ssh", SSH)
    machine.git("config", "ssh.variant", "simple")
    machine.git("remote", "add", "origin", f"git@example.invalid:{path}")
    return path


def claims(machine, bare):
    return machine.git("for-each-ref", "--format=%(refname)", cwd=bare).split()


def test_in_a_terminal_the_person_can_answer(machine, bare):
    clean = ("ticket", "clean", "42", "--yes")
    for words, left in ((START, ["refs/builder/claims/42"]), (clean, [])):
        typed = (sys.executable, "-c", IN_A_TERMINAL, machine.launcher, *words)
        assert machine.run(*typed, timeout=30).returncode == 0
        assert claims(machine, bare) == left


def test_with_no_terminal_it_fails_at_once(machine, bare):
    assert "no passphrase" in machine.builder(*START, code=1, timeout=30).stderr
    assert claims(machine, bare) == []


def test_a_dot_on_path_runs_no_program_of_the_repository(machine, bare):
    for name in ("git", "ssh"):
        os.chmod(machine.write(machine.repo / name, f"#!/bin/sh\n: >{machine.root}/ran\n"), 0o755)
    machine.builder(*START, code=1, env={"PATH": f".:{machine.env['PATH']}"})
    assert not (machine.root / "ran").exists()
