"""One request to `codex app-server`, the only place where Codex reports hook trust."""

from __future__ import annotations

import json
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from builder_core import __version__
from builder_core.errors import BuilderError
from builder_core.system import programs

_TIMEOUT_SECONDS = 20


def request(method: str, params: dict[str, Any], env: Mapping[str, str] | None = None) -> Any:
    hello = {"clientInfo": {"name": "builder", "version": __version__}}
    messages = (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "initialized"},
        {"id": 2, "method": method, "params": params},
    )
    replies: list[dict[str, Any]] = []
    with programs.started(["codex", "app-server"], env=env) as server:

        def talk() -> None:
            assert server.stdin and server.stdout
            with suppress(OSError, ValueError):
                print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
                answers = (
                    reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2
                )
                replies.append(next(answers, {}))

        thread = threading.Thread(target=talk, daemon=True)
        thread.start()
        thread.join(_TIMEOUT_SECONDS)
    if not replies or "result" not in replies[0]:
        raise BuilderError(
            f"`codex app-server` gave no answer to {method}.",
            "Update Codex CLI, or type /hooks in Codex to see the state of the hooks.",
        )
    return replies[0]["result"]


def builder_hooks(folder: str, env: Mapping[str, str] | None = None) -> list[dict[str, Any]]:
    listed = request("hooks/list", {"cwds": [folder]}, env)["data"]
    return [
        hook for place in listed for hook in place["hooks"] if hook["key"].startswith("builder@")
    ]
