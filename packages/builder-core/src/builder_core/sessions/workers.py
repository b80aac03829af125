"""Share a first pass among the cores. A pipe bounds what a worker can hold ahead of the reader."""

from __future__ import annotations

import os
import pickle
import select
import signal
from collections.abc import Callable, Iterator, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO, TypeVar

    Item = TypeVar("Item")
    Result = TypeVar("Result")

_MOST_WORKERS = 4


def _start(work: Callable[[Item], Result], share: Sequence[Item]) -> tuple[int, BinaryIO]:
    reading, writing = os.pipe()
    try:
        pid = os.fork()
    except OSError:
        os.close(reading)
        os.close(writing)
        raise
    if pid == 0:
        try:
            # It keeps no lock of its parent, and ends at its next write if the parent is gone.
            os.closerange(3, writing)
            with open(writing, "wb") as pipe:
                for item in share:
                    packed = pickle.dumps(work(item))
                    pipe.write(len(packed).to_bytes(8, "big") + packed)
                    pipe.flush()
        finally:
            os._exit(0)
    os.close(writing)
    return pid, open(reading, "rb", buffering=0)


def _receive(pipe: BinaryIO, size: int) -> bytes:
    """Empty if the worker has ended."""
    pieces = []
    while size and (piece := pipe.read(size)):
        pieces.append(piece)
        size -= len(piece)
    return b"" if size else b"".join(pieces)


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[tuple[Item, Result]]:
    """In any order. What a worker does not deliver, this process does itself."""
    count = min(os.cpu_count() or 1, _MOST_WORKERS)
    shares = [list(items[number::count]) for number in range(count)]
    workers: dict[BinaryIO, tuple[int, list[Item]]] = {}
    try:
        for share in shares if count > 1 else []:
            try:
                pid, pipe = _start(work, share)
            except OSError:
                break
            workers[pipe] = (pid, share)
        running = list(workers)
        while running:
            for pipe in select.select(running, [], [])[0]:
                packed = _receive(pipe, int.from_bytes(_receive(pipe, 8), "big"))
                if packed:
                    yield workers[pipe][1].pop(0), pickle.loads(packed)
                else:
                    running.remove(pipe)
    finally:
        for pipe, (pid, _) in workers.items():
            pipe.close()
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    yield from ((item, work(item)) for share in shares for item in share)
