"""A mark for each send that can be running, so that post-tool opens the ledger only for those."""

from __future__ import annotations

import os
import time
import zlib

from builder_core.basics import files, paths
from builder_core.basics.events import Event

_KEEP_SECONDS = 24 * 3600


def key(event: Event) -> str:
    tool = event.tool
    # Some models number their calls from 1 again, so the id alone is not enough.
    whole = "\0".join([event.harness, event.session, tool.id, tool.name, tool.command])
    raw = whole.encode("utf-8", "replace")
    return f"{zlib.crc32(raw):08x}{zlib.adler32(raw):08x}"


def mark(event: Event) -> None:
    try:
        for name in files.names(paths.cache("in-flight")):  # calls that never ran
            if time.time() - os.path.getmtime(paths.cache("in-flight", name)) > _KEEP_SECONDS:
                files.remove(paths.cache("in-flight", name))
        files.write(paths.cache("in-flight", key(event)), "")
    except OSError:  # the log then shows the send as allowed, and not as run
        pass


def finish(event: Event) -> None:
    path = paths.cache("in-flight", key(event))
    if os.path.exists(path):
        from builder_core.ledger import sends

        state = "failed" if event.tool.passed is False else "run"
        sends.finish(key(event), state, if_held="yes at the prompt")
        files.remove(path)
