"""Whether a turn's calls could change a file. Each call comes this way, so it only sets marks."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.events import Event
from builder_core.system import cache

_GROUP = "turn-calls"
#: A harness can log the message before its prompt hook ends.
_PROMPT_SECONDS = 30


def _key(event: Event, mark: str) -> str:
    return f"{event.session_key()}-{mark}"


def _reads(event: Event) -> bool:
    if event.tool.kind != "shell":
        return event.tool.kind == "other"
    from builder_core.checks import effects
    from builder_core.shell import reader

    folder = os.path.normpath(os.path.join(event.cwd, event.tool.cwd))
    try:
        commands = reader.read(event.tool.command, folder)
    except reader.UnreadableError:
        return False
    return all(effects.only_reads(command, event.cwd) for command in commands)


def note(event: Event) -> None:
    if event.tool.kind == "edit":
        cache.touch(_GROUP, _key(event, "edit"))
    elif cache.made(_GROUP, _key(event, "write")) is None:
        cache.touch(_GROUP, _key(event, "read" if _reads(event) else "write"))


def last_edit(event: Event) -> float:
    """When this turn last called an edit tool, or 0."""
    return cache.made(_GROUP, _key(event, "edit")) or 0


def could_write(event: Event) -> bool:
    """With no mark at all, a call can have passed that no hook heard. See `had_none`."""
    read, write, edit = (cache.made(_GROUP, _key(event, m)) for m in ("read", "write", "edit"))
    return bool(write or edit or not read)


def had_none(event: Event, began: float) -> bool:
    """No hook heard a call, and the harness's log has this turn with no call in it."""
    if any(cache.made(_GROUP, _key(event, mark)) for mark in ("write", "edit")):
        return False
    provider = os.path.isfile(event.transcript) and registry.transcript(event.harness)
    if not provider:
        return False
    from builder_core.harness.transcripts import Log, Position

    is_idle = False
    try:
        for turn in provider.turns(Log(event.session, event.transcript, "", began), Position()):
            is_this_prompt = turn.role == "person" and (turn.at or 0) > began - _PROMPT_SECONDS
            is_idle = (is_idle or is_this_prompt) and not turn.tool
    except (BuilderError, OSError):
        return False
    return is_idle


def forget(event: Event) -> None:
    cache.put(_GROUP, _key(event, "read"), "")  # this removes the marks of old sessions
    for mark in ("read", "write", "edit"):
        cache.take(_GROUP, _key(event, mark))
