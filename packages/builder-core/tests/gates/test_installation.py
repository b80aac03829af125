"""The gates beside the hooks that a repository has, and their removal."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from builder_core.gates import script
from support.gates import (
    add_remote,
    commit,
    gated,
    install,
    passes,
    problem,
    push,
    refusal,
    remove,
)
from support.real import need

#: Like husky and pre-commit, this hook finds its other files from its own path.
NOTING = '. "$(dirname "$0")/note.sh"'
NOTE = 'printf "%s\\n" "${0##*/} $# $(cat)" >>"$HOME/ran"'


def hook(machine, path, body=NOTING):
    path = machine.write(path, f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    machine.write(path.parent / "note.sh", NOTE)
    return path


def ran(machine):
    log = machine.home / "ran"
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return [line.strip() for line in lines]


def git_files(machine):
    paths = [p for p in (machine.repo / ".git").rglob("*") if p.is_file() and p.name != "index"]
    return {path: (path.read_bytes(), path.stat().st_mode) for path in paths}


@pytest.mark.parametrize(
    ("folder", "setting"),
    [
        (".git/hooks", ()),
        (".husky/_", ("core.hooksPath", ".husky/_")),
        ("../home/my hooks", ("--global", "core.hooksPath", "~/my hooks")),
    ],
    ids=["default", "husky", "global"],
)
def test_each_earlier_hook_runs_once_from_its_folder_with_its_input(machine, folder, setting):
    machine.write("builder.json", '{"commits": "conventional"}')
    add_remote(machine)
    if setting:
        machine.git("config", *setting)
        hook(machine, ".git/hooks/pre-commit", "exit 1")  # git ignores this one
    for name in ("pre-commit", "commit-msg", "post-commit", "post-rewrite", "pre-push"):
        hook(machine, f"{folder}/{name}")
    hook(machine, f"{folder}/prepare-commit-msg").chmod(0o644)
    machine.git("config", "advice.ignoredHook", "false")
    before = git_files(machine)
    install(machine)
    remove(machine)
    assert git_files(machine) == before

    assert "Installed the git gates" in install(machine)
    old = machine.git("rev-parse", "HEAD")
    passes(commit(machine, "fix: say more", "--amend"))
    new = machine.git("rev-parse", "HEAD")
    passes(push(machine, "main"))
    assert ran(machine) == [
        "pre-commit 0",
        "commit-msg 1",
        "post-commit 0",
        f"post-rewrite 1 {old} {new}",
        f"pre-push 2 refs/heads/main {new} refs/heads/main {'0' * 40}",
    ]
    refusal(commit(machine, "wip"))


def test_an_earlier_hook_can_refuse_and_can_change_the_message(machine):
    hook(machine, ".git/hooks/commit-msg", 'echo "fix: $(cat "$1")" >"$1"')
    gated(machine)
    passes(commit(machine, "keep the last row"))
    for code in (1, 10):
        hook(machine, ".git/hooks/pre-commit", f"echo lint failed >&2; exit {code}")
        result = commit(machine)
        assert (result.returncode, result.stderr) == (1, "lint failed\n")


def test_a_hook_manager_can_come_after_the_gates(machine):
    gated(machine)
    machine.git("config", "core.hooksPath", ".husky/_")
    hook(machine, ".husky/_/post-commit")
    refusal(commit(machine, "wip"))
    passes(commit(machine))
    assert ran(machine) == ["post-commit 0"]
    remove(machine)
    assert machine.git("config", "core.hooksPath") == ".husky/_"


def test_a_hook_that_a_tool_writes_over_a_gate_is_kept(machine):
    gated(machine)
    folder = machine.git("rev-parse", "--git-path", "hooks")
    hook(machine, f"{folder}/commit-msg", NOTE)
    assert "commit-msg" in problem(machine)
    said = refusal(commit(machine, "wip"))
    assert f"Moved another tool's commit-msg hook to {machine.repo}/.git/hooks/" in said
    assert ran(machine) == ["commit-msg 1"]

    hook(machine, f"{folder}/commit-msg", NOTE)  # each `npm install` can do this again
    passes(commit(machine))
    assert ran(machine) == ["commit-msg 1"]
    assert problem(machine) is None


def test_each_worktree_has_the_gates_and_its_own_hooks(machine):
    machine.git("config", "core.hooksPath", "hooks")
    gated(machine)
    other = machine.root / "other"
    passes(machine.run("git", "worktree", "add", "-q", other))
    hook(machine, "hooks/pre-commit", "exit 1")
    hook(machine, other / "hooks/pre-commit")
    refusal(commit(machine, "wip", cwd=other))
    assert ran(machine) == ["pre-commit 0"]

    machine.git("config", "extensions.worktreeConfig", "true")
    machine.git("config", "--worktree", "core.hooksPath", "hooks", cwd=other)
    assert "move the setting to the local config" in problem(machine, cwd=other)
    assert problem(machine) is None


def test_the_gates_follow_a_repository_to_a_path_with_odd_characters(machine):
    gated(machine)
    machine.repo = machine.repo.rename(machine.root / 'it\'s [a] "$(shop)" #1 \\ @MARK@')
    refusal(commit(machine, "wip"))
    other = machine.root / "other"
    machine.git("checkout", "-qb", "side")
    machine.git("worktree", "add", "-q", other)
    refusal(commit(machine, "wip", cwd=other))


def test_inherited_git_variables_never_reach_another_repository(machine):
    outer = machine.new_repo("outer") / ".git"
    config = (outer / "config").read_text()
    env = {"GIT_DIR": outer, "GIT_INDEX_FILE": outer / "index", "GIT_WORK_TREE": outer.parent}
    machine.write("builder.json", '{"commits": "conventional"}')
    install(machine, env=env)
    assert (outer / "config").read_text() == config
    refusal(commit(machine, "wip"))


def test_the_work_after_a_move_runs_once_with_no_git_variable_of_the_hook(machine):
    spy = f"""import os, sys
from builder_core import cli
from builder_core.gates import moves
local = {machine.git("rev-parse", "--local-env-vars").split()!r}
left = lambda: [name for name in local if name in os.environ]
moves.keep_pack_current = lambda repo: print("moved", repo.root, left())
sys.exit(cli.main())
"""
    call = f'exec "{sys.executable}" "{machine.write(machine.root / "spy.py", spy)}" gate'
    for name in script.MOVES:
        hook(machine, f".git/hooks/{name}", f'{call} {name} "$@"')
    other = machine.root / "other"

    def moves(*words, cwd=other):
        said = machine.run("git", "-c", "a.b=c", *words, cwd=cwd).stderr
        return [line for line in said.splitlines() if line.startswith("moved")]

    once = [f"moved {other} ['GIT_CONFIG_PARAMETERS']"]  # the person's own setting stays
    assert moves("worktree", "add", "-q", other, cwd=machine.repo) == once
    commit(machine)
    machine.write(other / "a.txt", "a\n")
    machine.git("add", "a.txt", cwd=other)
    commit(machine, cwd=other)
    assert moves("checkout", "--", "a.txt") == []
    assert moves("rebase", "-q", "main") == once
    commit(machine)
    assert moves("merge", "-q", "--no-edit", "main") == once


def test_installs_at_once_agree_and_a_damaged_one_is_repaired(machine):
    machine.write("builder.json", '{"commits": "conventional"}')
    assert "not installed" in problem(machine)
    with ThreadPoolExecutor() as pool:
        said = "".join(pool.map(lambda _: install(machine), range(3)))
    assert said.count("the git gates") == 1
    assert (machine.repo / ".git/config").read_text().count(script.FOLDER) == 1

    folder = machine.repo / ".git" / script.FOLDER
    (folder / "commit-msg").unlink()
    machine.git("checkout", "-qb", "side")
    refusal(commit(machine, "wip"))

    shutil.rmtree(folder)
    hook(machine, ".git/hooks/pre-commit")
    passes(commit(machine, "wip"))
    assert ran(machine) == ["pre-commit 0"]
    assert "Repaired the git gates" in install(machine)
    refusal(commit(machine, "wip"))


def test_off_silences_the_gates_and_keeps_the_earlier_hooks(machine):
    gated(machine)
    hook(machine, ".git/hooks/pre-commit")
    machine.builder("off")
    passes(commit(machine, "wip"))
    assert ran(machine) == ["pre-commit 0"]
    machine.builder("on")
    refusal(commit(machine, "wip"))


def test_without_builder_a_commit_passes_and_says_so(machine):
    gated(machine)
    hook(machine, ".git/hooks/pre-commit")
    gone = str(machine.root / "gone")
    for name in script.GATES:
        machine.write(f".git/{script.FOLDER}/{name}", script.text(gone, gone, gone))
    machine.program("builder", "echo an older builder has no gate >&2; exit 2")
    result = commit(machine, "wip")
    assert result.returncode == 0
    assert result.stderr.count("its git gates are off") == 1
    assert ran(machine) == ["pre-commit 0"]

    machine.program("builder", f'exec "{machine.launcher}" "$@"')
    refusal(commit(machine, "wip"))


def test_the_script_passes_shellcheck():
    text = script.text("/it's/python", "/plugins/1.0.0", "/data")
    result = subprocess.run([need("shellcheck"), "-"], input=text, text=True, capture_output=True)
    assert result.returncode == 0, result.stdout


def test_settings_from_the_environment_reach_git(machine):
    machine.write("builder.json", '{"commits": "conventional"}')
    machine.env.update(GIT_TEST_ASSUME_DIFFERENT_OWNER="1")
    assert "dubious ownership" in machine.run("git", "status").stderr
    machine.env.update(GIT_CONFIG_COUNT="1", GIT_CONFIG_KEY_0="safe.directory")
    machine.env.update(GIT_CONFIG_VALUE_0="*")
    assert "Installed the git gates" in install(machine)
    assert problem(machine) is None
    assert "TYPE: summary" in refusal(commit(machine, "wip"))
