"""Run programs side by side under one deadline, without the slow import of subprocess."""

from __future__ import annotations

import os
import select
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Mapping
    from typing import TypeVar

    T = TypeVar("T")
    #: A job yields a command, gets its result, and returns what it learnt.
    Job = Generator[list[str], "Result", T]

_SIGKILL = 9


class Result:
    def __init__(self, code: int | None, out: str = "", err: str = "") -> None:
        #: None when the program gave no answer. `err` then says why.
        self.code = code
        self.out = out
        self.err = err


def which(name: str) -> str | None:
    """Relative entries of PATH are left out: they lead to what a repository supplies."""
    folders = (f for f in os.environ.get("PATH", "").split(os.pathsep) if os.path.isabs(f))
    candidates = (os.path.join(folder, name) for folder in folders)
    return next((c for c in candidates if os.path.isfile(c) and os.access(c, os.X_OK)), None)


class _Child:
    def __init__(self, command: list[str], env: Mapping[str, str]) -> None:
        program = which(command[0])
        if program is None:
            raise FileNotFoundError(2, "it is not on PATH")
        (out, out_end), (err, err_end) = os.pipe(), os.pipe()
        self.name, self.output = command[0], {out: bytearray(), err: bytearray()}
        self.open = {out, err}
        actions = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, out_end, 1),
            (os.POSIX_SPAWN_DUP2, err_end, 2),
        ]
        try:
            self.pid = os.posix_spawn(program, command, env, file_actions=actions, setpgroup=0)
        finally:
            os.close(out_end)
            os.close(err_end)

    def poll(self, expired: bool, max_bytes: int) -> Result | None:
        flooded = sum(map(len, self.output.values())) > max_bytes
        ended, status = (0, 0) if self.open else os.waitpid(self.pid, os.WNOHANG)
        if not ended and not expired and not flooded:
            return None
        for descriptor in self.output:
            os.close(descriptor)
        if ended:
            out, err = (os.fsdecode(bytes(raw)) for raw in self.output.values())
            return Result(os.waitstatus_to_exitcode(status), out, err)
        try:
            os.killpg(self.pid, _SIGKILL)
        except OSError:  # macOS refuses a group that has only ended processes
            pass
        os.waitpid(self.pid, 0)
        why = "printed too much" if flooded else "did not answer in time"
        return Result(None, err=f"{self.name} {why}")


def together(
    jobs: Mapping[str, Job[T]],
    seconds: float,
    env: Mapping[str, str] = os.environ,
    max_bytes: int = 1_000_000,
) -> dict[str, T]:
    deadline = time.monotonic() + seconds
    done: dict[str, T] = {}
    running: dict[str, _Child] = {}

    def advance(name: str, result: Result | None) -> None:
        try:
            command = jobs[name].send(result) if result else next(jobs[name])
        except StopIteration as stop:
            done[name] = stop.value
            return
        try:
            running[name] = _Child(command, env)
        except OSError as error:
            advance(name, Result(None, err=f"{command[0]} cannot start: {error.strerror}"))

    for name in jobs:
        advance(name, None)
    while running:
        pipes = {descriptor: child for child in running.values() for descriptor in child.open}
        left = max(deadline - time.monotonic(), 0)
        is_exiting = not all(child.open for child in running.values())
        for ready in select.select(list(pipes), [], [], 0.0002 if is_exiting else left)[0]:
            chunk = os.read(ready, 65536)
            pipes[ready].output[ready] += chunk
            if not chunk:
                pipes[ready].open.remove(ready)
        for name, child in list(running.items()):
            result = child.poll(left == 0, max_bytes)
            if result:
                del running[name]
                advance(name, result)
    return done


def run_all(
    commands: list[list[str]], seconds: float, env: Mapping[str, str], max_bytes: int
) -> list[Result]:
    def job(command: list[str]) -> Job[Result]:
        return (yield command)

    jobs = {str(number): job(command) for number, command in enumerate(commands)}
    done = together(jobs, seconds, env, max_bytes)
    return [done[name] for name in jobs]
