"""The names from /rename. Codex 0.177 keeps them in one file, and not in the rollouts."""

from __future__ import annotations

import os
from functools import lru_cache

from builder_codex import adapter
from builder_core.harness import Lines, text


@lru_cache(maxsize=1)
def _read(path: str, _stamp: tuple[int, int]) -> dict[str, str]:
    lines = Lines(path)
    return {text(row, "id"): text(row, "thread_name").strip() for row in map(lines.parse, lines)}


def by_id() -> dict[str, str]:
    """The last name of each thread."""
    path = os.path.join(adapter.config_folder(), "session_index.jsonl")
    try:
        stat = os.stat(path)
        return _read(path, (stat.st_mtime_ns, stat.st_size)) if stat.st_size else {}
    except OSError:
        return {}
