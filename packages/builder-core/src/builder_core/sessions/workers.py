"""Share a first pass among the cores. The import of a ready-made pool takes 20 ms."""

from __future__ import annotations

import os
import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO, NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 4


class _Worker(NamedTuple):
    pid: int
    results: BinaryIO


def _start(work: Callable[[Item], object], items: Sequence[Item], others: list[_Worker]) -> _Worker:
    """A full pipe makes the worker wait, which bounds the memory. A closed one ends it."""
    reading, writing = os.pipe()
    with open(writing, "wb") as pipe:
        results = open(reading, "rb")  # noqa: SIM115
        if pid := os.fork():
            return _Worker(pid, results)
        try:
            for inherited in (results, *(other.results for other in others)):
                inherited.close()
            for item in items:
                pickle.dump(work(item), pipe)
                pipe.flush()
        finally:
            os._exit(0)


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[tuple[Item, Result]]:
    """This process does what no worker delivers: a sandbox can refuse a fork."""
    count = min(os.cpu_count() or 1, _MOST_WORKERS)
    workers: list[_Worker] = []
    try:
        with suppress(OSError):
            for number in range(count if count > 1 else 0):
                workers.append(_start(work, items[number::count], workers))
        for number, item in enumerate(items):
            try:
                result = pickle.load(workers[number % count].results)
            except (IndexError, EOFError, pickle.UnpicklingError):
                result = work(item)
            yield item, result
    finally:
        for pid, results in workers:
            results.close()
            with suppress(OSError):  # if SIGCHLD is ignored, the system has reaped it
                if not os.waitpid(pid, os.WNOHANG)[0]:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
