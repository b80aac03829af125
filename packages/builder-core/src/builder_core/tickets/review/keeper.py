"""Run the reviewer so that none of its processes outlives the command.

A forked keeper starts the reviewer and holds one end of a pipe. However the command ends, also by
SIGKILL, the pipe closes. The keeper then ends each process below it.
"""

from __future__ import annotations

import os
import select
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from builder_core.system import process, process_table

_SET_CHILD_SUBREAPER = 36
_TIMED_OUT, _CANNOT_RUN = 124, 126
_LOOK_SECONDS = 0.1


class Ended(NamedTuple):
    #: None when the time ran out.
    code: int | None
    out: str
    err: str


def _adopt_orphans() -> bool:
    """On Linux, a process whose parent ends can stay below the keeper."""
    if sys.platform != "linux":
        return False
    try:
        import ctypes

        return bool(ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)
    except (ImportError, OSError, AttributeError):
        return False


def _note(seen: dict[int, str]) -> None:
    for pid in process_table.descendants(os.getpid()):
        if pid not in seen and (found := process_table.one(pid)):
            seen[pid] = found.born


def _end_all(seen: dict[int, str]) -> None:
    """Go round again, as a process can start another just before it ends."""
    for _ in range(100):
        _note(seen)
        if not seen:
            return
        while seen:
            pid, born = seen.popitem()
            if (found := process_table.one(pid)) and found.born == born:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
        time.sleep(0.02)


def _keep(start: Callable[[], process.Child], pipe: int, seconds: float) -> int:
    os.setsid()  # a signal to the command's group must not end the keeper
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    adopts, deadline = _adopt_orphans(), time.monotonic() + seconds
    seen: dict[int, str] = {}
    child = start()
    try:
        while (code := child.wait(0)) is None:
            if not adopts:
                _note(seen)
            if select.select([pipe], [], [], _LOOK_SECONDS)[0] or time.monotonic() > deadline:
                return _TIMED_OUT
        return 128 - code if code < 0 else 1 if code == _TIMED_OUT else code
    finally:
        _note(seen)
        child.end()
        _end_all(seen)


def run(command: list[str], cwd: str, env: dict[str, str], prompt: str, seconds: float) -> Ended:
    # Files, not pipes: a grandchild that holds a pipe open would make a reader wait.
    new = tempfile.TemporaryFile
    with new() as given, new() as out, new() as err:
        given.write(prompt.encode("utf-8", "replace"))
        given.seek(0)
        streams = [file.fileno() for file in (given, out, err)]
        watched, held = os.pipe()
        keeper = os.fork()
        if keeper == 0:
            code = _CANNOT_RUN
            try:
                os.close(held)
                code = _keep(
                    lambda: process.Child(command, streams, env=env, cwd=cwd), watched, seconds
                )
            except OSError as error:
                os.write(err.fileno(), str(error).encode("utf-8", "replace"))
            finally:
                os._exit(code)
        os.close(watched)
        try:
            code = os.waitstatus_to_exitcode(os.waitpid(keeper, 0)[1])
        finally:
            os.close(held)
            with suppress(ChildProcessError):
                os.waitpid(keeper, 0)
        out.seek(0)
        err.seek(0)
        texts = (file.read().decode("utf-8", "replace") for file in (out, err))
        return Ended(None if code == _TIMED_OUT else code, *texts)
