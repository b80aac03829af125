"""Released functions and classes whose code is now a part of something else."""

from __future__ import annotations

import hashlib
import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple  # noqa: F401 (`basics.records` had it)

from builder_core.errors import BuilderError
from builder_core.system import cache, process


def run_program(
    command: Sequence[str],
    *,
    timeout: float = 120,
    env: Mapping[str, str] | None = None,
    cwd: str | None = None,
    stdin: str = "",
) -> subprocess.CompletedProcess[str]:
    variables = os.environ if env is None else env
    ran = process.run(command, seconds=timeout, env=variables, cwd=cwd, stdin=stdin)
    return subprocess.CompletedProcess(command, ran.code or 0, ran.out, ran.err)


def program_output(command: Sequence[str], *, timeout: float = 120, **options: Any) -> str:
    given = {name: value for name, value in options.items() if value is not None}
    return process.output(command, seconds=timeout, **given)


@contextmanager
def started(
    command: Sequence[str], *, env: Mapping[str, str] | None = None, cwd: str | None = None
) -> Iterator[subprocess.Popen[str]]:
    pipes: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    try:
        child = subprocess.Popen(
            command,
            env=env,
            cwd=cwd,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
            **pipes,
        )
    except OSError as error:
        cause = f"`{command[0]}` cannot start: {error.strerror}."
        raise BuilderError(cause, "Install it, or put it on PATH.") from error
    with child:
        try:
            yield child
        finally:
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)


def is_repeat(key: str) -> bool:
    mark = hashlib.sha256(key.encode("utf-8", "replace")).hexdigest()
    return not cache.is_first("answered", mark, 10)


def read_issue(number: int, cwd: str) -> str:
    from builder_core.tickets import criteria

    return str(criteria.of_issue(number, cwd)["body"])
