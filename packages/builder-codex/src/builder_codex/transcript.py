"""Codex CLI's rollouts as canonical transcripts. Each thread, a subagent too, has one file."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterator

from builder_codex import adapter, thread_names
from builder_core.harness.transcripts import Log, Position, Summary, Turn

RESUME = ("codex", "resume")
VERBATIM = True

_NAME = r"rollout-.*?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}).*\.jsonl(?:\.zst)?"


def _is_compressed(log: Log) -> bool:
    return log.path.endswith(".zst")


def _files(top: str) -> Iterator[Log]:
    given = thread_names.by_id()
    for folder, _, names in os.walk(top):
        for match in filter(None, (re.fullmatch(_NAME, name) for name in names)):
            path = os.path.join(folder, match[0])
            try:
                stat = os.stat(path)
            except OSError:  # archived or deleted since the folder was listed
                continue
            if os.path.isfile(path):
                name = zlib.crc32(given.get(match[1], "").encode(errors="replace"))
                stamp = f"{stat.st_mtime_ns}:{stat.st_size}:{name}"
                yield Log(match[1], path, stamp, stat.st_mtime, stat.st_size)


def logs() -> list[Log]:
    """A thread that has two files, as it does during compression, is listed once."""
    tops = (os.path.join(adapter.config_folder(), n) for n in ("sessions", "archived_sessions"))
    found = [log for top in tops for log in _files(top)]
    found.sort(key=lambda log: (not _is_compressed(log), log.modified, log.path))
    return list({log.id: log for log in found}.values())


def summarize(log: Log, earlier: Summary | None) -> Summary:
    from builder_codex import rollout_summary  # a call that only lists the logs does not need it

    return rollout_summary.read(log, earlier)


def turns(log: Log, position: Position) -> Iterator[Turn]:
    from builder_codex import rollout_turns

    return rollout_turns.read(log, position)
