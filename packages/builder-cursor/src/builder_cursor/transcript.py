"""Cursor's agent transcripts, from their documented shape. They hold no time, result or tokens."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator

from builder_core.harness import Lines, table, text
from builder_core.harness.transcripts import Log, Position, Summary, ToolCall, Turn
from builder_cursor import adapter, projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RESUME = ("cursor-agent", "--resume")

_FOLDER = "agent-transcripts"
_PATTERNS = ("*.jsonl", "*/*.jsonl", "*/subagents/*.jsonl")
_TITLE_LENGTH = 1000
_ARGUMENTS_LENGTH = 500
#: After this long with no line, a reply that stops halfway is taken to be over.
_QUIET_SECONDS = 60


def logs() -> list[Log]:
    folder = os.path.join(adapter.config_folder(), "projects")
    if not os.path.isdir(folder):
        return []
    import glob

    top = os.path.join(glob.escape(folder), "*", _FOLDER)
    found = []
    for path in (path for p in _PATTERNS for path in glob.iglob(os.path.join(top, p))):
        try:
            stat = os.stat(path)
        except OSError:  # deleted since the folder was listed
            continue
        if os.path.isfile(path):
            name, stamp = os.path.basename(path), f"{stat.st_mtime_ns}:{stat.st_size}"
            found.append(Log(name.removesuffix(".jsonl"), path, stamp, stat.st_mtime, stat.st_size))
    found.sort(key=lambda log: (log.modified, log.path))
    return list({log.id: log for log in found}.values())


def summarize(log: Log, earlier: Summary | None) -> Summary:
    lines = Lines(log.path, earlier.resume.get("place") if earlier else None)
    known = earlier if earlier and "place" in earlier.resume and not lines.restarted else Summary()
    title, parent = known.title, _parent(log)
    for line in lines:
        is_whole = line.startswith(b"{") and line.endswith(b"}\n")
        if not is_whole or (not title and not parent and b"user_query" in line):
            typed = (turn.text for turn in _row(lines.parse(line), log) if turn.role == "person")
            title = title or next(typed, "")[:_TITLE_LENGTH] or None
    skipped = known.resume.get("skipped", 0) + lines.skipped
    project = os.path.basename(log.path.rpartition(f"{os.sep}{_FOLDER}{os.sep}")[0])
    return Summary(
        known.cwd or projects.folder_of(project),
        parent,
        title=title,
        updated=log.modified,
        skipped=skipped + lines.is_cut,
        resume={"place": lines.place, "skipped": skipped},
    )


def turns(log: Log, position: Position) -> Iterator[Turn]:
    lines = Lines(log.path, position.resume.get("place"))
    position.restarted = lines.restarted
    notes = {} if lines.restarted else position.resume
    held = notes.get("held")  # the agent's last message: the next line says if it was final
    for line in lines:
        before, row = lines.skipped, lines.parse(line)
        if not text(row, "type") and not _blocks(row):
            lines.skipped = before + 1
        if held and row.get("type") == "turn_ended":
            yield Turn("agent", held, is_final=row.get("status") not in ("aborted", "error"))
            held = None
        for turn in _row(row, log):
            if held:
                yield Turn("agent", held, is_final=turn.role == "person")
            held = turn.text if turn.role == "agent" else None
            if not held:
                yield turn
    if held and time.time() - log.modified > _QUIET_SECONDS:
        yield Turn("agent", held)
        held = None
    skipped = notes.get("skipped", 0) + lines.skipped
    position.resume = {"place": lines.place, "held": held, "skipped": skipped}
    position.skipped = skipped + lines.is_cut


def _parent(log: Log) -> str | None:
    session, folder = log.path.split(os.sep)[-3:-1]
    return session if folder == "subagents" else None


def _blocks(row: dict[str, Any]) -> list[dict[str, Any]]:
    content = table(row, "message").get("content")
    return [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []


def _row(row: dict[str, Any], log: Log) -> Iterator[Turn]:
    for block in _blocks(row):
        said = text(block, "text")
        if row.get("role") == "user":  # what is outside the tag is injected context
            query = said.partition("<user_query>")[2].rpartition("</user_query>")[0].strip()
            if query:
                yield Turn("note" if _parent(log) else "person", query)
        elif block.get("type") == "tool_use":
            yield Turn("tool", tool=_call(block))
        elif row.get("role") == "assistant" and block.get("type") == "text" and said.strip():
            yield Turn("agent", said)


def _call(block: dict[str, Any]) -> ToolCall:
    """The output is empty, because None would say that a result can still come."""
    name = text(block, "name")
    hook_name = "Write" if name in ("StrReplace", "Edit") else name
    tool = adapter.parse(
        "pre-tool", {"tool_name": hook_name, "tool_input": block.get("input")}
    ).tool
    paths = tuple(filter(None, tool.paths))
    shown = tool.command or " ".join(paths)
    shown = shown or json.dumps(tool.arguments, ensure_ascii=False)[:_ARGUMENTS_LENGTH]
    return ToolCall(tool.kind, name, shown, paths, output="", cwd=tool.cwd or None)
