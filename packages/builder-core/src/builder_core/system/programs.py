"""Run another program with a time limit, and leave no process behind."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from builder_core.errors import BuilderError
from builder_core.text.quoting import one_line


def find(names: Sequence[str]) -> str | None:
    """The first of these commands that is on PATH."""
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def started(
    command: Sequence[str], *, env: Mapping[str, str] | None = None, cwd: str | None = None
) -> Iterator[subprocess.Popen[str]]:
    """Start a program in its own process group, and end that group afterwards."""
    try:
        process = subprocess.Popen(
            command,
            env=env,
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise BuilderError(
            f"`{command[0]}` cannot start: {error.strerror}.", "Install it, or put it on PATH."
        ) from error
    with process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def run(
    command: Sequence[str],
    *,
    timeout: float = 120,
    env: Mapping[str, str] | None = None,
    cwd: str | None = None,
    stdin: str = "",
) -> subprocess.CompletedProcess[str]:
    with started(command, env=env, cwd=cwd) as process:
        try:
            out, err = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired as error:
            raise BuilderError(
                f"`{one_line(shlex.join(command))}` did not end in {timeout:g} s.",
                "Run it yourself to see what it waits for.",
            ) from error
    return subprocess.CompletedProcess(command, process.returncode, out, err)


def output(command: Sequence[str], **options: Any) -> str:
    """The standard output of a program that must succeed."""
    result = run(command, **options)
    if result.returncode:
        said = one_line((result.stderr.strip() or result.stdout)[-400:], 400)
        raise BuilderError(
            f"`{one_line(shlex.join(command))}` failed with exit {result.returncode}: {said}",
            "Correct that, then try again.",
        )
    return result.stdout


def json_rows(command: Sequence[str], key: str | None = None) -> list[dict[str, Any]]:
    """The array of objects that a program prints, alone or under a key."""
    try:
        printed = json.loads(output(command, timeout=30))
        return [dict(row.items()) for row in (printed[key] if key else printed)]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BuilderError(
            f"`{shlex.join(command)}` did not print the JSON that builder expects.",
            f"Update `{command[0]}` and builder, then try again.",
        ) from error


def version(program: str, env: Mapping[str, str] | None = None) -> str:
    found = re.search(r"\d+(\.[\w-]+)+", output([program, "--version"], timeout=30, env=env))
    if not found:
        raise BuilderError(f"`{program} --version` gave no version.", "Install it again.")
    return found[0]
