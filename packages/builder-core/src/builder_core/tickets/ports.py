"""A port for each ticket, so that the servers of two worktrees do not meet."""

from __future__ import annotations

import errno
import os
import socket
import zlib

from builder_core.tickets import claims
from builder_core.tickets.claims import Ticket

#: Below the ports that Linux and macOS give to outgoing connections.
_PORTS = range(20_000, 30_000)


def _is_in_use(port: int) -> bool:
    for family, host in ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")):
        try:
            with socket.socket(family) as probe:
                probe.bind((host, port))
        except OSError as error:  # a sandbox, or a machine with no IPv6, gives another error
            if error.errno == errno.EADDRINUSE:
                return True
    return False


def free(ticket: Ticket) -> int | None:
    """Hold the lock of the starts until the port is in the claim."""
    taken = [other.fields.get("port") for other in claims.every(ticket.repo)]
    # The path sets where the search starts, which keeps the tickets of two repositories apart.
    first = zlib.crc32(os.fsencode(ticket.worktree)) % len(_PORTS)
    ports = (*_PORTS[first:], *_PORTS[:first])
    return next((port for port in ports if port not in taken and not _is_in_use(port)), None)
