"""The one way to start a program."""

import os

import pytest

from builder_core.errors import BuilderError
from builder_core.system import process, process_table
from support.tickets import soon

MODES = [process.QUICK, process.APART, process.TERMINAL]


def sh(text, seconds=20, **options):
    return process.run_all([["sh", "-c", text]], seconds, **options)[0]


@pytest.mark.parametrize("mode", MODES)
def test_more_input_and_output_than_a_pipe_holds(mode):
    text = "café\n" * 100_000
    result = sh("cat; echo said >&2; exit 3", stdin=text, mode=mode)
    assert (result.code, result.out, result.err) == (3, text, "said\n")


@pytest.mark.parametrize("mode", MODES)
def test_a_child_that_reads_no_input_or_gets_a_closed_pipe(mode):
    result = sh("yes | head -1", stdin="x" * 1_000_000, mode=mode)
    assert (result.code, result.out, result.err) == (0, "y\n", "")


def test_what_a_program_leaves_running_does_not_delay_it_and_is_ended():
    pid = int(process.output(["sh", "-c", "sleep 600 & echo $!"], seconds=20))
    soon(lambda: process_table.one(pid) is None)


def test_each_way_to_give_no_answer_has_its_cause():
    assert vars(sh("sleep 600", 0.05)) == {
        "code": None,
        "out": "",
        "err": "sh did not answer in time",
    }
    assert sh("yes", max_bytes=1000).err == "sh printed too much"
    with pytest.raises(BuilderError, match="`absent` cannot start: it is not on PATH"):
        process.run(["absent"])
    with pytest.raises(BuilderError, match=r"`sleep 600` did not end in 0\.05 s"):
        process.run(["sleep", "600"], seconds=0.05)


@pytest.mark.parametrize("entry", [".", ""])
def test_a_relative_entry_of_path_is_not_searched(machine, monkeypatch, entry):
    machine.write("git", "#!/bin/sh\necho the repository's own\n").chmod(0o755)
    monkeypatch.chdir(machine.repo)
    said = process.output(["git", "--version"], env={"PATH": f"{entry}:{os.environ['PATH']}"})
    assert said.startswith("git version")
