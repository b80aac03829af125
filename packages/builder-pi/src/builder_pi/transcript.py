"""pi's session logs. A log is a tree, and a branch that the person left has still run."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from builder_core.harness import Lines, files, paths, table, text, times
from builder_core.harness.transcripts import (
    Log,
    Position,
    Summary,
    Tokens,
    ToolCall,
    Turn,
    Usage,
    add_usage,
)
from builder_pi import adapter, tools

RESUME = ("pi", "--session")
VERBATIM = True

_TITLE_LENGTH = 1000
_ARGUMENTS_LENGTH = 500
_COUNTS = ("input", "output", "cacheRead", "cacheWrite")
_MAX_COUNT = 10**12
#: What pi stores for `/skill:NAME words`.
_SKILL = re.compile(r'\A<skill name="([^"\n]*)".*?\n</skill>\s*', re.S)
#: An error is the provider's own text.
_CUTS = {"credit": r"quota|credit|billing", "rate_limit": r"\b429\b|(rate|usage).?limit"}


def logs() -> Iterator[Log]:
    usual = os.path.join(adapter.config_folder(), "sessions")
    moved = paths.folder("PI_CODING_AGENT_SESSION_DIR", usual)
    for folder in dict.fromkeys([moved, *(os.path.join(usual, n) for n in files.names(usual))]):
        for name in files.names(folder):
            if found := re.fullmatch(r"[^_]+_(.+)\.jsonl", name):
                path = os.path.join(folder, name)
                try:
                    stat = os.stat(path)
                except OSError:  # it has just gone
                    continue
                stamp = f"{stat.st_mtime_ns}:{stat.st_size}"
                yield Log(found[1], path, stamp, stat.st_mtime, stat.st_size)


def _at(row: dict[str, Any]) -> float | None:
    return times.from_rfc3339(text(row, "timestamp"))


def _typed(message: dict[str, Any]) -> str:
    return _SKILL.sub(r"/skill:\1 ", tools.said(message))


def _cut_by(message: dict[str, Any]) -> str | None:
    if message.get("stopReason") != "error":
        return "person" if message.get("stopReason") == "aborted" else None
    said = text(message, "errorMessage")
    return next((cause for cause, sign in _CUTS.items() if re.search(sign, said, re.I)), "error")


def _parent(row: dict[str, Any]) -> str:
    """events.js writes this entry."""
    return text(table(row, "data"), "parent") if row.get("customType") == "builder" else ""


def _spend(summary: Summary, row: dict[str, Any]) -> None:
    """Replies have usage, and so do summaries, some tool results and `usage` entries."""
    holder = table(row, "message") or row
    usage = table(holder, "usage")
    counts = (usage.get(key) for key in _COUNTS)
    tokens = Tokens(*(n if type(n) is int and 0 < n < _MAX_COUNT else 0 for n in counts))
    if not any(tokens):
        return
    price = table(usage, "cost").get("total")  # 0 for a model whose price pi does not know
    cost = price if isinstance(price, (int, float)) and 0 < price < _MAX_COUNT else None
    model = text(holder, "model") or summary.model or ""
    summary.usage = add_usage(summary.usage, Usage(model, _at(row) or 0, tokens, cost=cost))
    summary.tokens = Tokens(*map(sum, zip(summary.tokens or Tokens(), tokens)))
    if holder.get("role") == "assistant":
        summary.context_tokens = sum(tokens)


def _note(summary: Summary, row: dict[str, Any]) -> None:
    kind, message, at = row.get("type"), table(row, "message"), _at(row)
    summary.started, summary.updated = summary.started or at, at or summary.updated
    if kind == "session":
        summary.cwd = text(row, "cwd") or None
    elif kind == "session_info":
        summary.title = text(row, "name")[:_TITLE_LENGTH] or summary.title
    elif message.get("role") == "user":
        summary.title, summary.cut_by = summary.title or _typed(message)[:_TITLE_LENGTH], None
    elif message.get("role") == "assistant":
        summary.model, summary.cut_by = text(message, "model") or summary.model, _cut_by(message)
    elif not summary.title:  # a subagent that resumes a person's session does not become its child
        summary.parent = _parent(row) or summary.parent


def summarize(log: Log, earlier: Summary | None) -> Summary:
    lines = Lines(log.path, earlier.resume.get("place") if earlier else None)
    goes_on = earlier and "place" in earlier.resume and not lines.restarted
    summary = earlier.replace() if earlier and goes_on else Summary()
    forked: str = summary.resume.get("forked", "")
    for line in lines:
        row = lines.parse(line)
        if row.get("parentSession"):
            forked = text(row, "timestamp")
        _note(summary, row)
        if text(row, "timestamp") >= forked:  # a fork starts with copies, which keep their times
            _spend(summary, row)
    skipped = summary.resume.get("skipped", 0) + lines.skipped
    summary.skipped = skipped + lines.is_cut
    summary.resume = {"place": lines.place, "skipped": skipped, "forked": forked}
    return summary


def _calls(message: dict[str, Any]) -> dict[str, dict[str, Any]]:
    asked = () if _cut_by(message) else tools.blocks(message)
    return {text(block, "id"): block for block in asked if block.get("type") == "toolCall"}


def _call(block: dict[str, Any], result: dict[str, Any] | None, cwd: str) -> ToolCall:
    tool = tools.call(text(block, "name"), table(block, "arguments"))
    shown = tool.command or " ".join(tool.paths)
    shown = shown or json.dumps(tool.arguments, ensure_ascii=False)[:_ARGUMENTS_LENGTH]
    call = ToolCall(tool.kind, tool.name, shown, tuple(tool.paths), cwd=cwd or None)
    if result is not None:
        tools.note_result(tool, result)
        call.end_as(tool)
    return call


def _tool_turns(
    row: dict[str, Any], id: str, result: dict[str, Any] | None, cwd: str
) -> Iterator[Turn]:
    """A script's calls stand for it. The log has their states, and only the script's output."""
    inner = tools.blocks(table(result or {}, "nestedCalls"), "calls")
    for block in inner or [_calls(table(row, "message")).get(id, {})]:
        call = _call(block, None if inner else result, cwd)
        if inner:
            call.output = tools.said(result or {}) if block is inner[-1] else ""
            call.passed = {"ok": True, "error": False}.get(text(block, "status"))
        yield Turn("tool", at=_at(row), tool=call)


def _spoken(row: dict[str, Any], is_child: bool) -> Iterator[Turn]:
    message, at = table(row, "message"), _at(row)
    if message.get("role") == "user":
        yield Turn("note" if is_child else "person", _typed(message), at)
    elif message.get("role") == "assistant":
        said, is_final = tools.said(message), message.get("stopReason") == "stop"
        if said.strip() or is_final:
            yield Turn("agent", said, at, is_final=is_final)
        if cause := _cut_by(message):
            yield Turn("note", text(message, "errorMessage"), at, cut_by=cause)
    elif said := text(row, "summary") or tools.said(row):
        yield Turn("note", said, at)


def turns(log: Log, position: Position) -> Iterator[Turn]:
    lines = Lines(log.path, position.resume.get("place"))
    position.restarted = lines.restarted
    notes: dict[str, Any] = {"cwd": "", "is_child": False, "has_begun": False, "skipped": 0}
    notes.update({} if lines.restarted else position.resume.get("notes", {}))
    # For each call with no result yet, where its line starts.
    waiting: dict[str, int] = {} if lines.restarted else dict(position.resume.get("waiting", {}))
    for line in lines:
        row = lines.parse(line)
        message, id = table(row, "message"), text(table(row, "message"), "toolCallId")
        if row.get("type") == "session":
            notes["cwd"] = text(row, "cwd")
        elif _parent(row) and not notes["has_begun"]:
            notes["is_child"] = True
        elif message.get("role") == "toolResult" and id in waiting:
            yield from _tool_turns(lines.parse_at(waiting.pop(id)), id, message, notes["cwd"])
        else:
            notes["has_begun"] |= message.get("role") == "user"
            yield from _spoken(row, notes["is_child"])
            waiting.update(dict.fromkeys(_calls(message), lines.offset - len(line)))
    for id, offset in waiting.items():
        yield from _tool_turns(lines.parse_at(offset), id, None, notes["cwd"])
    notes["skipped"] += lines.skipped
    position.resume = {"place": lines.place, "waiting": waiting, "notes": notes}
    position.skipped = notes["skipped"] + lines.is_cut
