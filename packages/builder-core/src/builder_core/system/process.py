"""The one way to start another program."""

from __future__ import annotations

import os
import select
import time

from builder_core.errors import BuilderError
from builder_core.text import payload
from builder_core.text.quoting import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Mapping, Sequence
    from typing import Any, TypeVar

    T = TypeVar("T")
    #: A job yields a command, gets its result, and returns what it learnt.
    Job = Generator[list[str], "Result", T]

_SIGKILL = 9
#: Python ignores SIGPIPE and SIGXFSZ, and a child would inherit that.
_RESTORED = (13, 25)
_MAX_BYTES = 256_000_000
#: In its own session, so that a question for the terminal fails at once.
APART = "apart"
#: In builder's process group, where it can ask on the terminal and gets the same signals.
TERMINAL = "terminal"
#: For a short, local question. It starts with no import of subprocess, which would take session
#: start and the prompt hook past their limits.
QUICK = "quick"


class Result:
    def __init__(self, code: int | None, out: str = "", err: str = "") -> None:
        #: Negative for a signal. None when the program gave no answer, and `err` then says why.
        self.code = code
        self.out = out
        self.err = err


def folders(env: Mapping[str, str]) -> list[str]:
    """Relative entries of PATH are left out: they lead to what a repository supplies."""
    return list(filter(os.path.isabs, env.get("PATH", "").split(os.pathsep)))


def which(name: str, env: Mapping[str, str] = os.environ) -> str | None:
    candidates = [name] if os.sep in name else (os.path.join(f, name) for f in folders(env))
    return next((c for c in candidates if os.path.isfile(c) and os.access(c, os.X_OK)), None)


def find(names: Sequence[str]) -> str | None:
    """The first of these commands that is on PATH."""
    return next(filter(None, map(which, names)), None)


class Child:
    """A program that runs. Raises OSError if it cannot start.

    `streams` has the descriptors for its input, output and errors, and None is /dev/null.
    """

    def __init__(
        self,
        command: Sequence[str],
        streams: Sequence[int | None] = (None, None, None),
        *,
        env: Mapping[str, str] = os.environ,
        cwd: str | None = None,
        mode: str = APART,
    ) -> None:
        program = command[0] if os.sep in command[0] else which(command[0], env)
        if program is None:
            raise FileNotFoundError(2, "it is not on PATH")
        self._mode = mode
        self.code: int | None = None
        if mode == QUICK and cwd is None:
            actions = [
                (os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0)
                if stream is None
                else (os.POSIX_SPAWN_DUP2, stream, number)
                for number, stream in enumerate(streams)
            ]
            self.pid = os.posix_spawn(
                program, list(command), env, file_actions=actions, setpgroup=0, setsigdef=_RESTORED
            )
            return
        import subprocess

        stdin, stdout, stderr = (subprocess.DEVNULL if each is None else each for each in streams)
        started = subprocess.Popen(
            command,
            executable=program,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env=env,
            cwd=cwd,
            close_fds=False,  # only a lock that is shared with children is inheritable
            start_new_session=mode != TERMINAL,
        )
        self.pid, started.returncode = started.pid, 0  # `wait` collects it, and Popen must not

    def wait(self, seconds: float | None = None) -> int | None:
        """Its exit code, or None if it still runs after that time."""
        start = time.monotonic()
        while self.code is None:
            ended, status = os.waitpid(self.pid, 0 if seconds is None else os.WNOHANG)
            waited = time.monotonic() - start
            if ended:
                self.code = os.waitstatus_to_exitcode(status)
            elif waited >= (seconds or 0):
                break
            else:
                time.sleep(min(0.0002 + waited / 10, 0.05))
        return self.code

    def end(self) -> None:
        """Kill it, and what it left running in its own process group."""
        try:
            if self._mode != TERMINAL:
                os.killpg(self.pid, _SIGKILL)
            elif self.code is None:
                os.kill(self.pid, _SIGKILL)
        except OSError:  # the group is empty. macOS also refuses one with only ended processes
            pass
        self.wait()


class _Run:
    """A child whose input is a text, and whose output is kept."""

    def __init__(self, command: Sequence[str], stdin: str, options: Mapping[str, Any]) -> None:
        (given, self.feed), (out, out_end), (err, err_end) = os.pipe(), os.pipe(), os.pipe()
        self.name, self.input = command[0], memoryview(stdin.encode("utf-8", "surrogateescape"))
        self.output = {out: bytearray(), err: bytearray()}
        self.open = {self.feed, out, err}
        try:
            self.child = Child(command, (given, out_end, err_end), **options)
        except OSError:
            self.close(*self.open)
            raise
        finally:
            for descriptor in (given, out_end, err_end):
                os.close(descriptor)
        os.set_blocking(self.feed, False)

    def close(self, *descriptors: int) -> None:
        for descriptor in descriptors:
            self.open.remove(descriptor)
            os.close(descriptor)

    def move(self, descriptor: int) -> None:
        if descriptor == self.feed:
            try:
                self.input = self.input[os.write(descriptor, self.input) :]
            except BrokenPipeError:
                self.input = self.input[:0]
            if not self.input:
                self.close(descriptor)
        elif chunk := os.read(descriptor, 65536):
            self.output[descriptor] += chunk
        else:
            self.close(descriptor)

    def result(self, expired: bool, max_bytes: int) -> Result | None:
        flooded = sum(map(len, self.output.values())) > max_bytes
        code = self.child.wait(0 if self.open else 0.005)
        # What it left running can keep a pipe open, so an ended child needs only an empty pipe.
        unread = code is not None and _ready([d for d in self.open if d != self.feed], [], 0)
        if code is not None and not flooded and (expired or not unread):
            return Result(code, *(os.fsdecode(bytes(raw)) for raw in self.output.values()))
        if not expired and not flooded:
            return None
        self.child.end()
        why = "printed too much" if flooded else "did not answer in time"
        return Result(None, err=f"{self.name} {why}")


def _ready(readers: list[int], writers: list[int], seconds: float) -> list[int]:
    readable, writable, _ = select.select(readers, writers, [], seconds)
    return [*readable, *writable]


def together(
    jobs: Mapping[str, Job[T]],
    seconds: float,
    env: Mapping[str, str] = os.environ,
    max_bytes: int = 1_000_000,
    *,
    stdin: str = "",
    tidy: bool = False,
    **options: Any,
) -> dict[str, T]:
    """Run jobs side by side under one deadline. `tidy` also ends what a program leaves running."""
    deadline = time.monotonic() + seconds
    done: dict[str, T] = {}
    running: dict[str, _Run] = {}

    def advance(name: str, result: Result | None) -> None:
        try:
            command = jobs[name].send(result) if result else next(jobs[name])
        except StopIteration as stop:
            done[name] = stop.value
            return
        try:
            running[name] = _Run(command, stdin, {"env": env, "mode": QUICK, **options})
        except OSError as error:
            advance(name, Result(None, err=f"{command[0]} cannot start: {error.strerror}"))

    def finish(name: str) -> None:
        run = running.pop(name)
        run.close(*run.open)
        if tidy:
            run.child.end()

    try:
        for name in jobs:
            advance(name, None)
        while running:
            pipes = {descriptor: run for run in running.values() for descriptor in run.open}
            feeds = [descriptor for descriptor, run in pipes.items() if descriptor == run.feed]
            left = max(deadline - time.monotonic(), 0)
            pause = min(left, 0.05) if all(run.open for run in running.values()) else 0
            for descriptor in _ready([d for d in pipes if d not in feeds], feeds, pause):
                pipes[descriptor].move(descriptor)
            for name, run in list(running.items()):
                if result := run.result(left == 0, max_bytes):
                    finish(name)
                    advance(name, result)
    finally:
        for name in list(running):
            finish(name)
    return done


def run_all(
    commands: Sequence[Sequence[str]],
    seconds: float,
    env: Mapping[str, str] = os.environ,
    max_bytes: int = _MAX_BYTES,
    **options: Any,
) -> list[Result]:
    def job(command: Sequence[str]) -> Job[Result]:
        return (yield list(command))

    jobs = {str(number): job(command) for number, command in enumerate(commands)}
    done = together(jobs, seconds, env, max_bytes, **options)
    return [done[name] for name in jobs]


def run(
    command: Sequence[str],
    *,
    seconds: float = 120,
    env: Mapping[str, str] = os.environ,
    cwd: str | None = None,
    stdin: str = "",
) -> Result:
    """Run a program to its end, and leave no process behind. Raises if it gives no answer."""
    (result,) = run_all([command], seconds, env, cwd=cwd, stdin=stdin, tidy=True, mode=APART)
    if result.code is None:
        if " cannot start: " in result.err:
            cause = result.err.rpartition(" cannot start: ")[2]
            raise BuilderError(
                f"`{command[0]}` cannot start: {cause}.", "Install it, or put it on PATH."
            )
        raise BuilderError(
            f"`{_shown(command)}` did not end in {seconds:g} s.",
            "Run it yourself to see what it waits for.",
        )
    return result


def _shown(command: Sequence[str]) -> str:
    import shlex

    return one_line(shlex.join(command))


def output(command: Sequence[str], **options: Any) -> str:
    """The standard output of a program that must succeed."""
    result = run(command, **options)
    if result.code:
        said = one_line((result.err.strip() or result.out)[-400:], 400)
        raise BuilderError(
            f"`{_shown(command)}` failed with exit {result.code}: {said}",
            "Correct that, then try again.",
        )
    return result.out


def json_rows(command: Sequence[str], key: str | None = None) -> list[dict[str, Any]]:
    """The array of objects that a program prints, alone or under a key."""
    try:
        printed = payload.loads(output(command, seconds=30))
        return [dict(row.items()) for row in (printed[key] if key else printed)]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BuilderError(
            f"`{_shown(command)}` did not print the JSON that builder expects.",
            f"Update `{command[0]}` and builder, then try again.",
        ) from error


def version(program: str, env: Mapping[str, str] | None = None) -> str:
    import re

    said = output([program, "--version"], seconds=30, env=os.environ if env is None else env)
    found = re.search(r"\d+(\.[\w-]+)+", said)
    if not found:
        raise BuilderError(f"`{program} --version` gave no version.", "Install it again.")
    return found[0]
