"""The pool of a first pass gives each result once, and leaves no process behind."""

from __future__ import annotations

import os
import signal
import subprocess
import sys

import pytest

#: It has its own process, as a fork of pytest's would copy that one's threads.
SCRIPT = """
import os, sys, time
from builder_core.sessions import workers
os.cpu_count, parent, forks = lambda: 3, os.getpid(), [os.fork]
def refuse(*given):
    raise PermissionError(1, "a sandbox")
def work(item):
    return item * 2, os.getpid() != parent
{change}
for item, (double, in_worker) in workers.each(work, range(40)):
    print(item, double, in_worker, flush=True)
"""


def start(change):
    command = [sys.executable, "-c", SCRIPT.format(change=change)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, start_new_session=True)


@pytest.mark.parametrize(
    ("change", "in_worker"),
    [
        ("", "True"),
        ("os.fork = refuse", "False"),
        ("os.fork = lambda: (forks.pop() if forks else refuse)()", None),
        ("import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)", "True"),
        ("work = lambda n: (n * 2, False) if os.getpid() == parent else 1 / 0", "False"),
        ("work = lambda n: (n * 2, False) if os.getpid() == parent else os._exit(1)", "False"),
    ],
    ids=["a pool", "no fork", "one fork", "no SIGCHLD", "work fails", "each worker dies"],
)
def test_each_item_is_done_once(change, in_worker):
    out, err = start(change).communicate(timeout=60)
    rows = [line.split() for line in out.splitlines()]
    assert sorted((int(n), int(double)) for n, double, _ in rows) == [(n, n * 2) for n in range(40)]
    assert not err
    assert in_worker is None or {row[2] for row in rows} == {in_worker}


@pytest.mark.parametrize(
    ("send", "number"), [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)]
)
def test_no_worker_outlives_its_parent(send, number):
    parent = start(
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "work = lambda n: (time.sleep(0.2), os.getpid() != parent)"
    )
    assert parent.stdout.readline().endswith("True\n")
    send(parent.pid, number)
    parent.communicate(timeout=60)  # each worker holds these pipes open until it ends
    assert parent.returncode == -number
