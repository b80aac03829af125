"""A rollout's folder, model and token counts, from the few records that hold them."""

from __future__ import annotations

import copy
import re
from typing import Any

from builder_codex.rollout import HEAD_BYTES, Record, Thread
from builder_core.basics.lines import Lines
from builder_core.basics.payload import table, text
from builder_core.basics.times import from_rfc3339
from builder_core.basics.transcripts import Log, Summary, Tokens

_TITLE_LENGTH = 200
_WANTED = re.compile(
    rb'"(?:session_meta|turn_context|task_started|token_usage_record|token_count'
    rb'|UserMessage|user_message)"'
)
_TIME = re.compile(rb'\{"timestamp": ?"([ -~]+?)"')
_COUNTS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")


def read(log: Log, earlier: Summary | None) -> Summary:
    lines = Lines(log.path, earlier.resume.get("place") if earlier else None)
    goes_on = earlier and "place" in earlier.resume and not lines.restarted
    summary = copy.deepcopy(earlier) if earlier and goes_on else Summary()
    notes = summary.resume
    summary.skipped = notes.get("skipped", 0)
    thread = Thread(log.id, notes)
    stamp = b""
    for line in lines:
        time = _TIME.match(line, 0, HEAD_BYTES)
        stamp = time[1] if time else stamp
        if time and line.endswith(b"}\n"):
            wanted = _WANTED.search(line, 0, HEAD_BYTES)
            if not wanted or (wanted[0] == b'"token_count"' and notes.get("has_usage_records")):
                continue
        for record in thread.records(lines, line):
            _add(summary, thread, record)
    summary.updated = from_rfc3339(stamp.decode()) or summary.updated
    notes.update(place=lines.place, skipped=summary.skipped + lines.skipped)
    summary.skipped = notes["skipped"] + lines.is_cut
    return summary


def _add(summary: Summary, thread: Thread, record: Record) -> None:
    kind, payload, at = record
    notes = summary.resume
    if kind == "session_meta":
        summary.cwd = text(payload, "cwd") or None
        summary.branch = text(table(payload, "git"), "branch") or None
        summary.started = from_rfc3339(text(payload, "timestamp")) or at
        summary.parent = _parent(payload) if thread.is_subagent else None
    elif kind == "turn_context":
        summary.model = text(payload, "model") or summary.model
    elif kind == "task_started":
        _set_window(summary, payload)
    elif kind == "token_usage_record":
        notes["has_usage_records"] = True
        _spend(summary, table(payload, "usage"))
    elif kind == "token_count" and not notes.get("has_usage_records"):
        # An older Codex has only this event. It repeats, and a fork's total starts at its parent's.
        info = table(payload, "info")
        _set_window(summary, info)
        if info and info.get("total_token_usage") != notes.get("total"):
            notes["total"] = info.get("total_token_usage")
            _spend(summary, table(info, "last_token_usage"))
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


def _spend(summary: Summary, usage: dict[str, Any]) -> None:
    counts = [usage.get(key, 0) for key in _COUNTS]
    if "input_tokens" not in usage or not all(type(n) is int and 0 <= n < 2**40 for n in counts):
        summary.skipped += 1
        return
    sent, output, cache_read, cache_write = counts  # Codex's input includes both kinds of cache
    spent = (max(sent - cache_read - cache_write, 0), output, cache_read, cache_write)
    summary.tokens = Tokens(*map(sum, zip(summary.tokens or Tokens(), spent)))
    summary.context_tokens = sent or summary.context_tokens
