"""Trees that are hard to read: huge files, clean filters, and refs in a reftable."""

import os
import shutil

import pytest

from support.machine import commit
from support.real import unavailable


def is_proved(machine):
    return machine.run(machine.launcher, "prove", "--check").returncode == 0


def turn(machine, work):
    """What the stop gate says about a turn that does that work."""
    machine.hook("prompt", fields={"prompt": "go on"})
    call = {"tool_name": "Bash", "tool_input": {"command": "./work"}, "tool_response": {}}
    machine.hook("pre-tool", fields=call)
    work()
    machine.hook("post-tool", fields=call)
    said = machine.hook("stop")
    assert machine.failures() == []
    return said


def use(machine, program):
    """Take the last one on PATH, where CI puts a new git."""
    path = os.pathsep.join(reversed(os.get_exec_path()))
    found = shutil.which(program, path=path) or unavailable(f"{program} is not on PATH")
    machine.program(program, f'exec "{found}" "$@"')


def test_a_huge_untracked_file_counts_by_size_and_time_and_is_named(machine):
    path = machine.write("dump.bin", "")
    os.truncate(path, 1 << 40)  # sparse, and far too large to read in time
    assert "a.py" in turn(machine, lambda: machine.write("a.py", "A = 1\n"))
    assert "dump.bin" in machine.builder("prove", "--", "test", "-f", "a.py").stderr
    assert "dump.bin" in machine.builder("prove", "--check").stdout
    os.utime(path, (1, 1))
    assert not is_proved(machine)


def test_a_huge_tracked_file_whose_time_changed_is_not_read(machine):
    path = machine.write("dump [1].bin", "abc")
    os.utime(path, (1, 1))
    commit(machine)
    os.truncate(path, (1 << 36) + 3)  # the index keeps 32 bits of a size, so git sees the same one
    assert "a.py" in turn(machine, lambda: machine.write("a.py", "A = 1\n"))
    assert "dump [1].bin" in machine.builder("prove", "--", "test", "-f", "a.py").stderr
    assert is_proved(machine)
    os.utime(path, (2, 2))
    assert not is_proved(machine)


@pytest.mark.parametrize("name", ["lfs", "crypt"])
def test_no_clean_filter_runs_and_a_receipt_still_survives_a_commit(machine, name):
    mark = machine.root / "ran"
    machine.git("config", f"filter.{name}.clean", f"touch {mark}; tr a-z A-Z")
    machine.git("config", f"filter.{name}.required", "true")
    machine.write(".gitattributes", f"*.dat filter={name}\n")
    old = machine.write("old.dat", "old")
    commit(machine)
    mark.unlink()
    os.utime(old, (1, 1))
    assert "new.dat" in turn(machine, lambda: machine.write("new.dat", "new"))
    machine.builder("prove", "--", "test", "-f", "new.dat")
    assert not mark.exists()
    commit(machine)
    assert is_proved(machine)
    old.write_text("odd")
    assert not is_proved(machine)


def test_git_lfs_stores_nothing_and_its_files_keep_their_ids(machine):
    use(machine, "git-lfs")
    machine.git("lfs", "install", "--local", "--skip-repo")
    machine.git("lfs", "track", "*.dat")
    old = machine.write("old.dat", "old")
    commit(machine)
    stored = set((machine.repo / ".git" / "lfs").rglob("*"))
    assert "block" not in turn(machine, lambda: os.utime(old, (1, 1)))
    machine.write("empty.dat", "")
    machine.write("pointer.dat", machine.git("show", "HEAD:old.dat") + "\n")
    assert ".dat" in turn(machine, lambda: machine.write("new.dat", "new" * 1000))
    machine.builder("prove", "--", "test", "-f", "new.dat")
    assert set((machine.repo / ".git" / "lfs").rglob("*")) == stored
    commit(machine)
    assert is_proved(machine)


@pytest.mark.parametrize("refs", ["files", "reftable"])
def test_a_switch_is_no_change_a_commit_is_one_and_a_rename_keeps_the_record(machine, refs):
    use(machine, "git")
    shutil.rmtree(machine.repo / ".git")
    machine.run("git", "init", "-q", "-b", "main", env={"GIT_DEFAULT_REF_FORMAT": refs})
    if refs == "reftable" and not (machine.repo / ".git" / refs).exists():
        unavailable("this git has no reftable")
    machine.write("a.py", "A = 1\n")
    commit(machine)
    machine.git("switch", "-qc", "other")
    assert "b.py" in turn(machine, lambda: (machine.write("b.py", "B = 1\n"), commit(machine)))
    machine.builder("decide", "Store cents", "--why", "Exact")
    machine.git("branch", "-m", "renamed")
    machine.builder("goal", "--for", "Owners", "--outcome", "Totals")
    assert "Store cents" in machine.builder("report").stdout
    assert "block" not in turn(machine, lambda: machine.git("switch", "-q", "main"))


def test_ticket_clean_finds_a_commit_that_only_a_reftable_log_holds(machine):
    use(machine, "git")
    if machine.run("git", "refs", "migrate", "--ref-format=reftable").returncode:
        unavailable("this git has no reftable")
    machine.builder("ticket", "start", "42", "--base", "main")
    rows = machine.git("worktree", "list", "--porcelain").split("\n")
    tree = [row for row in rows if row.startswith("worktree ")][-1].partition(" ")[2]
    machine.git("switch", "-q", "--detach", cwd=tree)
    machine.git("add", machine.write(f"{tree}/a.py", "A = 1\n"), cwd=tree)
    machine.git("commit", "-q", "-m", "feat: mine", cwd=tree)
    machine.git("switch", "-q", "-", cwd=tree)
    done = machine.builder("ticket", "clean", "42", code=1)
    assert "feat: mine" in done.stdout + done.stderr
