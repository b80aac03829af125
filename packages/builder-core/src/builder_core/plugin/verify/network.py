"""Cut a run off from every network but loopback, where the system allows it."""

from __future__ import annotations

import ctypes
import fcntl
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_CLONE_NEWNET = 0x40000000
_SIOCSIFFLAGS = 0x8914
_IFF_UP = 0x1


@contextmanager
def loopback_only() -> Iterator[None]:
    """Give this thread, and all that it starts, a new network namespace.

    That needs root on Linux. Elsewhere, only its config keeps the harness on loopback.
    """
    if sys.platform != "linux":
        yield
        return
    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net", "rb") as outside:
        if libc.unshare(_CLONE_NEWNET) != 0:
            yield
            return
        try:
            with socket.socket() as any_socket:
                fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
            yield
        finally:
            libc.setns(outside.fileno(), _CLONE_NEWNET)
