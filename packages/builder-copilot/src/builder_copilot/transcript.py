"""Copilot CLI's session logs. A subagent's events are in its parent's log, with an `agentId`."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from builder_copilot import adapter, background, spending, tools
from builder_core.harness import Lines, endings, files, table, text, times
from builder_core.harness.transcripts import Log, Position, Summary, ToolCall, Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RESUME = ("copilot", "--resume")
VERBATIM = True

_TITLE_LENGTH = 1000
_ARGUMENTS_LENGTH = 500
_CUTS = {"quota": "credit", "rate_limit": "rate_limit"}
_PLACES = ("session.start", "session.resume", "session.context_changed")


def logs() -> Iterator[Log]:
    folder = os.path.join(adapter.config_folder(), "session-state")
    for name in files.names(folder):
        path = os.path.join(folder, name, "events.jsonl")
        try:
            stat = os.stat(path)
        except OSError:  # no session, or one with no message yet
            continue
        yield Log(name, path, f"{stat.st_mtime_ns}:{stat.st_size}", stat.st_mtime, stat.st_size)


def _is_typed(row: dict[str, Any], nudge: str) -> bool:
    """`nudge` is the reason of a stop hook, which comes back as a message with no mark."""
    data = table(row, "data")
    said, is_marked = text(data, "content"), data.get("isAutopilotContinuation")
    is_marked = is_marked or row.get("agentId") or text(data, "source") not in ("", "user")
    return not is_marked and not said.startswith(adapter.NOT_TYPED) and said != nudge


def _cut_by(row: dict[str, Any]) -> str | None:
    cause = _CUTS.get(text(table(row, "data"), "errorType"), "error")
    return cause if row.get("type") == "session.error" else None


def _note(summary: Summary, row: dict[str, Any]) -> None:
    kind, data = text(row, "type"), table(row, "data")
    at = times.from_rfc3339(text(row, "timestamp"))
    summary.started, summary.updated = summary.started or at, at or summary.updated
    if kind in _PLACES:
        place = table(data, "context") or data
        summary.cwd = text(place, "cwd") or summary.cwd
        summary.branch = text(place, "branch") or summary.branch
    elif kind == "user.message" and not summary.title and _is_typed(row, ""):
        summary.title = text(data, "content")[:_TITLE_LENGTH]
    elif kind == "assistant.message" and not row.get("agentId"):
        summary.model = text(data, "model") or summary.model
    if kind in ("session.error", "user.message", "assistant.message") and not row.get("agentId"):
        summary.cut_by = _cut_by(row)


def summarize(log: Log, earlier: Summary | None) -> Summary:
    lines = Lines(log.path, earlier.resume.get("place") if earlier else None)
    goes_on = earlier and "place" in earlier.resume and not lines.restarted
    summary = earlier.replace() if earlier and goes_on else Summary()
    meter = spending.Meter(summary, **summary.resume.get("meter", {}))
    for line in lines:
        row = lines.parse(line)
        _note(summary, row)
        meter.read(row)
    skipped = summary.resume.get("skipped", 0) + lines.skipped
    summary.skipped = skipped + lines.is_cut
    summary.resume = {"place": lines.place, "skipped": skipped, "meter": meter.notes}
    return summary


def _tool_turn(
    start: dict[str, Any], end: dict[str, Any] | None, cwd: str, place: tuple[str, int]
) -> Turn:
    """`place` is the log and the offset of the result. A shell can end after that."""
    data = table(start, "data")
    tool = tools.call(text(data, "toolName"), data.get("arguments"))
    shown = tool.command or " ".join(tool.paths)
    shown = shown or json.dumps(tool.arguments, ensure_ascii=False)[:_ARGUMENTS_LENGTH]
    call = ToolCall(tool.kind, tool.name, shown, tuple(tool.paths), cwd=cwd or None)
    if end is not None:
        result = table(end, "result")  # `content` also holds the text that hooks added
        call.output = text(result, "detailedContent") or text(result, "content")
        call.passed = end.get("success") is True
        if not call.passed:
            call.output = text(table(end, "error"), "message") or call.output
            call.was_cut = tool.kind == "shell"
        elif tool.kind == "shell":
            tools.note_result(tool, call.output)
            later = endings.rows(place[0], tool.job, place[1])
            call.end_as(background.from_rows(later, tool.job) or tool)
    return Turn("tool", at=times.from_rfc3339(text(start, "timestamp")), tool=call)


def _message(row: dict[str, Any], nudge: str) -> Turn | None:
    kind, data = text(row, "type"), table(row, "data")
    said, at = text(data, "content"), times.from_rfc3339(text(row, "timestamp"))
    if kind == "session.compaction_complete" and text(data, "summaryContent"):
        return Turn("note", text(data, "summaryContent"), at)
    if kind == "session.error" and not row.get("agentId"):
        return Turn("note", text(data, "message"), at, cut_by=_cut_by(row))
    if not said.strip() or row.get("agentId"):  # the `task` call has a subagent's brief and answer
        return None
    if kind == "user.message":
        return Turn("person" if _is_typed(row, nudge) else "note", said, at)
    if kind == "assistant.message":
        return Turn("agent", said, at, is_final=not data.get("toolRequests"))
    return None


def turns(log: Log, position: Position) -> Iterator[Turn]:
    lines = Lines(log.path, position.resume.get("place"))
    position.restarted = lines.restarted
    notes = {} if lines.restarted else position.resume
    # For each call with no result yet, where its line starts.
    waiting: dict[str, int] = dict(notes.get("waiting", {}))
    nudge: str = notes.get("nudge", "")
    cwd: str = notes.get("cwd", "")
    for line in lines:
        row, offset = lines.parse(line), lines.offset - len(line)
        kind, data = text(row, "type"), table(row, "data")
        call = f"{text(row, 'agentId')} {text(data, 'toolCallId')}"
        if kind == "tool.execution_start":
            waiting[call] = offset
        elif kind == "tool.execution_complete" and call in waiting:
            yield _tool_turn(lines.parse_at(waiting.pop(call)), data, cwd, (log.path, offset))
        elif kind in _PLACES:
            cwd = text(table(data, "context") or data, "cwd") or cwd
        elif kind == "hook.end" and data.get("hookType") == "agentStop":
            nudge = text(table(data, "output"), "reason")
        elif turn := _message(row, nudge):
            yield turn
    for offset in waiting.values():
        yield _tool_turn(lines.parse_at(offset), None, cwd, (log.path, offset))
    skipped = notes.get("skipped", 0) + lines.skipped
    position.resume = {"place": lines.place, "waiting": waiting, "nudge": nudge, "skipped": skipped}
    position.resume["cwd"] = cwd
    position.skipped = skipped + lines.is_cut
