"""A rollout's folder, model and token counts, from the few records that hold them."""

from __future__ import annotations

import copy
import re
from typing import Any

from builder_codex import thread_names
from builder_codex.rollout import Record, Thread, cut_by, lines_of
from builder_core.harness import table, text, times
from builder_core.harness.transcripts import Log, Summary, Tokens, Usage, add_usage

_TITLE_LENGTH = 1000
#: How Codex starts each line: its time, its type, and its payload's type. Any other line is parsed.
_HEAD = re.compile(
    rb'\{"timestamp":"([\w:.+-]+)",(?:"ordinal":\d+,)?"type":"(\w+)","payload":\{(?:"type":"(\w+)")?'
)
_WANTED = {b"session_meta", b"turn_context", b"task_started", b"token_usage_record", b"event_msg"}
_WANTED |= {b"task_complete", b"thread_name_updated"}
_MESSAGES = {b"item_completed", b"user_message"}
_COUNTS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")


def read(log: Log, earlier: Summary | None) -> Summary:
    lines = lines_of(log.path, earlier.resume.get("place") if earlier else None)
    goes_on = earlier and "place" in earlier.resume and not lines.restarted
    summary = copy.deepcopy(earlier) if earlier and goes_on else Summary()
    notes = summary.resume
    summary.skipped = notes.get("skipped", 0)
    thread = Thread(log.id, notes)
    stamp = b""
    for line in lines:
        head = _HEAD.match(line)
        if head and line.endswith(b"}\n"):
            stamp, kind = head[1], head[3] or head[2]
            if not (
                kind in _WANTED
                or (kind == b"token_count" and not notes.get("has_usage_records"))
                or (kind in _MESSAGES and not summary.title and not thread.is_subagent)
            ):
                continue
        for record in thread.records(lines, line):
            _add(summary, thread, record)
            stamp = record.timestamp.encode("ascii", "replace") or stamp
    summary.title = thread_names.by_id().get(log.id, "")[:_TITLE_LENGTH] or summary.title
    summary.updated = times.from_rfc3339(stamp.decode()) or summary.updated
    notes.update(place=lines.place, skipped=summary.skipped + lines.skipped)
    summary.skipped = notes["skipped"] + lines.is_cut
    return summary


def _add(summary: Summary, thread: Thread, record: Record) -> None:
    kind, payload, timestamp = record
    notes = summary.resume
    if kind == "session_meta":
        summary.cwd = text(payload, "cwd") or None
        summary.branch = text(table(payload, "git"), "branch") or None
        summary.started = times.from_rfc3339(text(payload, "timestamp") or timestamp)
        summary.parent = _parent(payload) if thread.is_subagent else None
        # Such a fork holds no copy of its parent's last token_count, yet can report it again.
        if payload.get("history_base") or payload.get("subagent_history_start_ordinal"):
            notes["has_usage_records"] = True
    elif kind == "turn_context":
        summary.model = text(payload, "model") or summary.model
    elif kind == "task_started":
        _set_window(summary, payload)
        summary.cut_by = None
    elif cut := cut_by(record):
        summary.cut_by = cut[0]
    elif kind == "thread_name_updated":
        summary.title = text(payload, "thread_name")[:_TITLE_LENGTH] or summary.title
    elif kind == "token_usage_record":
        notes["has_usage_records"] = True
        _spend(summary, table(payload, "usage"), timestamp)
    elif kind == "token_count" and not notes.get("has_usage_records"):
        # An older Codex has only this event. It repeats, and a fork's total starts at its parent's.
        info = table(payload, "info")
        _set_window(summary, info)
        if info and info.get("total_token_usage") != notes.get("total"):
            notes["total"] = info.get("total_token_usage")
            _spend(summary, table(info, "last_token_usage"), timestamp)
    elif not summary.title and not thread.is_subagent:
        summary.title = (thread.message(record) or "").strip()[:_TITLE_LENGTH] or None


def _parent(header: dict[str, Any]) -> str | None:
    spawn = table(table(table(header, "source"), "subagent"), "thread_spawn")
    ids = (text(header, "session_id"), *(text(t, "parent_thread_id") for t in (header, spawn)))
    return next((found for found in ids if found and found != header.get("id")), None)


def _set_window(summary: Summary, fields: dict[str, Any]) -> None:
    window = fields.get("model_context_window")
    if type(window) is int and window > 0:
        summary.context_window = window


def _spend(summary: Summary, usage: dict[str, Any], timestamp: str) -> None:
    counts = [usage.get(key, 0) for key in _COUNTS]
    if "input_tokens" not in usage or not all(type(n) is int and 0 <= n < 2**40 for n in counts):
        summary.skipped += 1
        return
    sent, output, cache_read, cache_write = counts  # Codex's input includes both kinds of cache
    spent = (max(sent - cache_read - cache_write, 0), output, cache_read, cache_write)
    summary.tokens = Tokens(*map(sum, zip(summary.tokens or Tokens(), spent)))
    at = times.from_rfc3339(timestamp) or 0
    summary.usage = add_usage(summary.usage, Usage(summary.model or "", at, Tokens(*spent)))
    summary.context_tokens = sent or summary.context_tokens
