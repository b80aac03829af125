"""What the tests of `ticket start`, `list` and `clean` share."""

import json
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from support.machine import ROOT


def start(machine, id="42", *words, base="main", **options):
    """The ticket's worktree."""
    started = machine.builder(
        "ticket", "start", "--json", "--base", base, *words, "--", id, **options
    )
    return Path(json.loads(started.stdout)["worktree"])


def refused_start(machine, id="42", *words, base="main", code=1, **options):
    words = ("ticket", "start", "--base", base, *words, "--", id)
    return machine.builder(*words, code=code, **options).stderr


def commit(machine, folder, name, text="text\n"):
    machine.write(folder / name, text)
    machine.git("add", "--force", name, cwd=folder)
    machine.git("commit", "-qm", f"feat: write {name}", cwd=folder)
    return machine.git("rev-parse", "HEAD", cwd=folder)


def review(machine, folder, verdict="PASS", id="42", base="main"):
    """A stand-in for the receipt of a review, which has its own tests."""
    base, head = machine.git("rev-parse", base, "HEAD", cwd=folder).split()
    fields = f"Range: {base}..{head}\nReviewed: {head}\nVendor: x\nPass: 1\nTests: RAN"
    message = f"arm(ticket): {id} reviewed by x\n\n{fields}\n\nVerdict: {verdict}"
    machine.git("commit", "-q", "--allow-empty", "-m", message, cwd=folder)


def forge_has(machine, **rows):
    machine.write(machine.home / "gh.new", json.dumps(rows)).replace(machine.home / "gh.json")
    stand_in = ROOT / "tests/support/stand_in_gh.py"
    if not (machine.bin / "gh").exists():
        machine.program("gh", f'exec python3 -IS "{stand_in}" "$@"')


def serve_origin(machine):
    """A bare repository that answers for the host of the `session` fixture's origin."""
    bare = machine.root / "origin.git"
    machine.git("clone", "-q", "--bare", machine.repo, bare)
    machine.program("ssh-to-bare", f'for last; do :; done\nexec ${{last%% *}} "{bare}"')
    machine.git("config", "--global", "core.sshCommand", "ssh-to-bare")
    machine.git("config", "--global", "ssh.variant", "simple")
    return bare


@contextmanager
def running(machine, *command, cwd=None):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command, cwd=cwd or machine.repo, env=machine.env, text=True, **pipes
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def soon(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)
