"""One request to `codex app-server`, the only place where Codex reports hook trust."""

from __future__ import annotations

import json
import os
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from builder_core.harness import BuilderError, __version__, payload, process

_TIMEOUT_SECONDS = 20


def request(method: str, params: dict[str, Any], env: Mapping[str, str] | None = None) -> Any:
    hello = {"clientInfo": {"name": "builder", "version": __version__}}
    messages = (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "initialized"},
        {"id": 2, "method": method, "params": params},
    )
    reply: dict[str, Any] = {}
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    # The server stops at the end of its input, so that stays open until the answer has come.
    ours, theirs = socket.socketpair()
    with ours, theirs, suppress(OSError, ValueError):
        streams = (theirs.fileno(), theirs.fileno(), None)
        server = process.Child(["codex", "app-server"], streams, env=env or os.environ)
        try:
            theirs.close()
            ours.settimeout(_TIMEOUT_SECONDS)
            ours.sendall("".join(json.dumps(message) + "\n" for message in messages).encode())
            with ours.makefile("rb") as lines:
                while reply.get("id") != 2 and time.monotonic() < deadline:
                    reply = payload.decode(lines.readline())
        finally:
            server.end()
    if reply.get("id") != 2 or "result" not in reply:
        raise BuilderError(
            f"`codex app-server` gave no answer to {method}.",
            "Update Codex CLI, or type /hooks in Codex to see the state of the hooks.",
        )
    return reply["result"]


def builder_hooks(folder: str, env: Mapping[str, str] | None = None) -> list[dict[str, Any]]:
    listed = request("hooks/list", {"cwds": [folder]}, env)["data"]
    return [
        hook for place in listed for hook in place["hooks"] if hook["key"].startswith("builder@")
    ]
