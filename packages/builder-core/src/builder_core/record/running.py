"""Run a check: stream its output, keep the end of it, and pass signals on."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from typing import NamedTuple

from builder_core.record.receipt import READ_BEHIND
from builder_core.system import process_table

_PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_GRACE_SECONDS = 5
TIMED_OUT = 124


class Run(NamedTuple):
    #: Negative for a signal.
    code: int
    seconds: float
    output: str
    #: Why the run is not a whole one, if it is not.
    cause: str | None = None


class _Check:
    """It stays in builder's process group, so a harness that ends the group ends it too."""

    def __init__(self, command: list[str], cwd: str) -> None:
        self.child = subprocess.Popen(
            command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        assert self.child.stdout and self.child.stderr
        self.pipes = {self.child.stdout.fileno(): 1, self.child.stderr.fileno(): 2}
        self.tail = b""
        self.stopped_by: int | None = None

    def send(self, number: int) -> None:
        for pid in (*process_table.descendants(self.child.pid), self.child.pid):
            with suppress(OSError):
                os.kill(pid, number)

    def on_signal(self, number: int, frame: object) -> None:
        self.stopped_by = number
        if number != signal.SIGINT or not os.isatty(0):  # a terminal sends Ctrl-C to all of them
            self.send(number)

    def copy(self, seconds: float) -> bool:
        """Pass on what the check has printed. False if there was nothing."""
        ready = select.select(list(self.pipes), [], [], seconds)[0]
        for pipe in ready:
            chunk = os.read(pipe, 1 << 16)
            self.tail = (self.tail + chunk)[-READ_BEHIND:]
            # If the reader has gone, as `head` does, the check still runs to its end.
            with suppress(OSError), open(self.pipes[pipe], "wb", closefd=False) as stream:
                stream.write(chunk)
            if not chunk:
                del self.pipes[pipe]
        return bool(ready)

    def follow(self, deadline: float) -> bool:
        """True if the check ended in time."""
        while self.child.poll() is None:
            if time.monotonic() > deadline:
                return False
            self.copy(0.05 if self.pipes else 0.002)
        # A server that the check left running can keep the pipes open, so read only what is there.
        limit = time.monotonic() + 1
        while self.pipes and self.copy(0) and time.monotonic() < limit:
            pass
        return True


def run(command: list[str], cwd: str, timeout: float) -> Run:
    start = time.monotonic()
    try:
        check = _Check(command, cwd)
    except OSError as error:
        code = 127 if isinstance(error, FileNotFoundError) else 126
        return Run(code, 0, "", f"{command[0]} cannot start: {error.strerror}")
    earlier = {number: signal.signal(number, check.on_signal) for number in _PASSED_ON}
    in_time = check.follow(start + timeout)
    if not in_time:
        check.send(signal.SIGTERM)
        if not check.follow(time.monotonic() + _GRACE_SECONDS):
            check.send(signal.SIGKILL)
    for number, handler in earlier.items():
        signal.signal(number, handler)
    code, cause = check.child.wait(), None
    if not in_time:
        code, cause = TIMED_OUT, f"it did not end in {timeout:g} s (--timeout sets that)"
    elif check.stopped_by:
        code, cause = -check.stopped_by, "a signal stopped it"
    return Run(code, time.monotonic() - start, check.tail.decode("utf-8", "replace"), cause)
