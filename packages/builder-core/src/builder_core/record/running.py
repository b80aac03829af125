"""Run a check: stream its output, keep the end of it, and pass signals on."""

from __future__ import annotations

import os
import re
import select
import signal
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

from builder_core.checks import results
from builder_core.record import pipes
from builder_core.record.receipt import READ_BEHIND
from builder_core.system import process, process_table

_PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_GRACE_SECONDS = 5
TIMED_OUT = 124
#: Each escape but a colour. A check prints a repository's text, which must not drive the terminal.
_ESCAPE = re.compile(rb"\x1b(?!\[[\d;]*m)(?:\[[0-?]*[ -/]*[@-~])?|\x07|\xc2[\x80-\x9f]")


class Run(NamedTuple):
    #: Negative for a signal.
    code: int
    seconds: float
    output: str
    #: Why the run is not a whole one, if it is not.
    cause: str | None = None
    #: The exit status of each command before a pipe.
    piped: tuple[int, ...] = ()
    #: The lines of all the output that show a result.
    digest: str = ""


def _located(name: str, cwd: str) -> str:
    """The person chose this command, so a relative entry of PATH counts, as in a shell."""
    folders = (os.path.abspath(os.path.join(cwd, folder)) for folder in os.get_exec_path())
    found = process.which(name, {"PATH": os.pathsep.join(folders)})
    return found if found and found != process.which(name) else name


class _Check:
    """It stays in builder's process group, so a harness that ends the group ends it too."""

    def __init__(self, command: list[str], cwd: str) -> None:
        (out, out_end), (err, err_end) = os.pipe(), os.pipe()
        self.pipes = {out: 1, err: 2}
        words = [_located(command[0], cwd), *command[1:]]
        try:
            self.child = process.Child(words, (0, out_end, err_end), cwd=cwd, mode=process.TERMINAL)
        finally:
            os.close(out_end)
            os.close(err_end)
        self.tail = b""
        self.reader = results.Reader()
        #: The two streams can cut into each other's lines, so only whole lines go to the reader.
        self.open_lines = dict.fromkeys(self.pipes, b"")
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
            lines, end, rest = (self.open_lines[pipe] + (chunk or b"\n")).rpartition(b"\n")
            self.reader.feed(lines + end)
            self.open_lines[pipe] = rest[-READ_BEHIND:]
            # If the reader has gone, as `head` does, the check still runs to its end.
            with suppress(OSError), open(self.pipes[pipe], "wb", closefd=False) as stream:
                stream.write(_ESCAPE.sub(b"", chunk))
            if not chunk:
                del self.pipes[pipe]
                os.close(pipe)
        return bool(ready)

    def follow(self, deadline: float) -> bool:
        """True if the check ended in time."""
        while self.child.wait(0) is None:
            if time.monotonic() > deadline:
                return False
            self.copy(0.05 if self.pipes else 0.002)
        # A server that the check left running can keep the pipes open, so read only what is there.
        limit = time.monotonic() + 1
        while self.pipes and self.copy(0) and time.monotonic() < limit:
            pass
        return True


def _run(command: list[str], cwd: str, timeout: float) -> Run:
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
    code, cause = check.child.wait() or 0, None
    if not in_time:
        code, cause = TIMED_OUT, f"it did not end in {timeout:g} s (--timeout sets that)"
    elif check.stopped_by:
        code, cause = -check.stopped_by, "a signal stopped it"
    check.reader.feed(b"\n".join(check.open_lines.values()))
    tail = check.tail.decode("utf-8", "replace")
    return Run(code, time.monotonic() - start, tail, cause, digest=check.reader.text)


def run(command: list[str], cwd: str, timeout: float) -> Run:
    if pipes.watched(command, "") == command:
        return _run(command, cwd, timeout)
    try:
        notes = tempfile.NamedTemporaryFile(prefix="builder-pipes-")  # noqa: SIM115
    except OSError:
        done = _run(command, cwd, timeout)
        cause = (
            "a pipe can hide a failure, and no temporary folder takes a note. Leave out the pipe"
        )
        return done._replace(cause=done.cause or cause)
    with notes:
        done = _run(pipes.watched(command, notes.name), cwd, timeout)
        piped = tuple(map(int, notes.read().split()))
    return done._replace(piped=piped)
