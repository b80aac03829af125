"""The messages and parts of opencode 2, in the shape of opencode 1."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from builder_core.harness import table, text

#: A reply has no count until it is complete.
_UNSPENT = {"input": 0, "output": 0}


def _listed(fields: dict[str, Any], key: str) -> list[Any]:
    found = fields.get(key)
    return found if isinstance(found, list) else []


def message(kind: object, stored: dict[str, Any]) -> dict[str, Any]:
    """Its `content` has the stored parts. A row that only marks a change of state has none."""
    content: list[Any] = []
    if kind in ("assistant", "compaction"):
        if stored.get("status") == "completed":
            content = [{"type": "text", "text": text(stored, "summary")}]
            stored = {**stored, "time": {"completed": True}}
        return {
            **stored,
            "role": "assistant",
            "modelID": text(table(stored, "model"), "id"),
            "tokens": stored.get("tokens", _UNSPENT),
            "summary": kind == "compaction",
            "content": content or _listed(stored, "content"),
        }
    if kind in ("user", "synthetic", "skill"):
        content = [{"type": "text", "text": text(stored, "text"), "synthetic": kind != "user"}]
    elif kind == "shell":  # the person ran it, with `!`
        state = {
            "status": "running" if stored.get("status") == "running" else "completed",
            "input": {"command": text(stored, "command")},
            "content": [{"text": text(table(stored, "output"), "output")}],
            "metadata": {"exit": stored.get("exit")},
        }
        content = [{"type": "tool", "name": "shell", "state": state}]
    return {"role": "user", "content": content}


def parts(stored: object) -> Iterator[dict[str, Any] | None]:
    """An `execute` call is followed by each call that its code made. None cannot be read."""
    if not isinstance(stored, dict) or stored.get("type") != "tool":
        yield stored if isinstance(stored, dict) else None
        return
    state, time = table(stored, "state"), {"start": table(stored, "time").get("created")}
    metadata = table(state, "metadata")
    said = (text(piece, "text") for piece in _listed(state, "content") if isinstance(piece, dict))
    result = {
        "output": "\n".join(filter(None, said)),
        "error": text(table(state, "error"), "message"),
        "metadata": {"exit": None} if metadata.get("timeout") else metadata,
    }
    yield {"type": "tool", "tool": text(stored, "name"), "state": {**state, **result, "time": time}}
    if state.get("status") in ("completed", "error"):
        for call in _listed(metadata, "toolCalls"):
            if isinstance(call, dict):
                name = text(call, "tool").replace(".", "_")
                yield {"type": "tool", "tool": name, "state": {**call, "time": time}}
