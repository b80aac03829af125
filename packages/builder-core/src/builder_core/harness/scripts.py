"""What an adapter's `scripts.py` needs, to tell another harness's event in its own words."""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from builder_core.harness.events import Event

_HEAD = re.compile(r"^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to):(.*)$", re.M)


class Edit(NamedTuple):
    path: str
    old: str
    new: str
    #: `new` is the whole file.
    is_whole: bool


def folder(event: Event) -> str:
    return os.path.normpath(os.path.join(event.cwd, event.tool.cwd))


def absolute(event: Event, path: str) -> str:
    return os.path.normpath(os.path.join(folder(event), path))


def _lines(body: str, sign: str) -> str:
    return "".join(line[1:] + "\n" for line in body.split("\n") if line.startswith(sign))


def edits(event: Event) -> list[Edit]:
    """One for each file that the call changes."""
    tool = event.tool
    parts = _HEAD.split(tool.patch)
    found = [
        Edit(path.strip(), _lines(body, "-"), _lines(body, "+"), head == "Add File")
        for head, path, body in zip(parts[1::3], parts[2::3], parts[3::3])
    ]
    found = found or [Edit(path, tool.old, tool.new, not tool.old) for path in tool.paths]
    return [edit._replace(path=absolute(event, edit.path)) for edit in found]


def fits(matcher: str, *names: str) -> bool:
    """A list of plain names fits only those. Any other matcher is a pattern for a part of one."""
    if matcher in ("", "*"):
        return True
    if re.fullmatch(r"[\w|, -]+", matcher):
        matcher = "^(" + "|".join(re.findall(r"[\w-]+", matcher)) + ")$"
    # One harness gives each hyphen in the name of an MCP server as an underscore.
    pattern = re.sub(r"(\[[^\]]*\])|\\?-", lambda found: found[1] or "[-_]", matcher)
    return any(re.search(pattern, name) for name in names)


def common_fields(event: Event, name: str) -> dict[str, Any]:
    """The snake_case fields that several harnesses share, but for those of a tool."""
    more: dict[str, dict[str, Any]] = {
        "session-start": {"source": "startup" if event.source == "new" else event.source},
        "prompt": {"prompt": event.prompt},
        "stop": {"stop_hook_active": event.stop_was_blocked},
    }
    return {
        "hook_event_name": name,
        "session_id": event.session,
        "transcript_path": event.transcript,
        "cwd": folder(event),
        **more.get(event.kind, {}),
    }
