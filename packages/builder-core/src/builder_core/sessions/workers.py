"""Share a first pass among the cores."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 4
#: The results that can wait for the reader. This bounds the memory.
_AHEAD = 12
#: In a worker: the work and its items. They come with the fork, as pickle cannot send a provider.
_given: list[Any] = []


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _prepare(*given: object) -> None:
    _given[:] = given
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # half of a result would make the pool wait
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _do(number: int) -> Any:
    work, items = _given
    return work(items[number])


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[tuple[Item, Result]]:
    """In any order. This process does what no worker delivers: a sandbox can refuse a pool."""
    count, fork = min(os.cpu_count() or 1, _MOST_WORKERS), multiprocessing.get_context("fork")
    left, unsent = dict(enumerate(items)), iter(range(len(items)))
    sent: dict[Future[Result], int] = {}
    with suppress(OSError, RuntimeError, ImportError):
        pool = ProcessPoolExecutor(count, fork, _prepare, (work, items))
        try:
            while left and count > 1:
                sent.update((pool.submit(_do, n), n) for n in islice(unsent, _AHEAD - len(sent)))
                for done in wait(sent, return_when=FIRST_COMPLETED).done:
                    result = done.result()
                    yield left.pop(sent.pop(done)), result
        finally:
            pool.shutdown(cancel_futures=True)
            for worker in multiprocessing.active_children():  # of a pool that started in part
                worker.kill()
                worker.join()
    yield from ((item, work(item)) for item in left.values())
