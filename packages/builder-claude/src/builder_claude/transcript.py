"""Claude Code's session files as canonical transcripts."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator

from builder_claude import adapter, replies, rows
from builder_core.harness import Lines, table, text
from builder_core.harness.transcripts import Log, Position, Requests, Summary, Tokens, Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Row = dict[str, Any]

RESUME = ("claude", "--resume")
VERBATIM = True

_REQUESTS_PER_READING = 20_000
_TITLE_CHARACTERS = 1000
#: Tool results are most of a log. Only the end of one is searched: a crash can leave a reply there.
_RESULT, _END_BYTES = b'"message":{"role":"user","content":[', 1500


def logs() -> Iterator[Log]:
    top = os.path.join(adapter.config_folder(), "projects")
    if os.path.isdir(top):
        for name in sorted(os.listdir(top)):  # a project's folder can be a link
            yield from _logs_under(os.path.join(top, name))


def _logs_under(project: str) -> Iterator[Log]:
    def note_if_denied(error: OSError) -> None:
        if isinstance(error, PermissionError):
            denied.append(error)

    denied: list[OSError] = []
    for folder, _, names in os.walk(project, onerror=note_if_denied):
        for name in names:
            if not name.endswith(".jsonl") or (folder != project and not name.startswith("agent-")):
                continue
            path = os.path.join(folder, name)
            try:
                found = os.stat(path)
            except OSError:  # it has vanished, or is a broken link
                continue
            if stat.S_ISREG(found.st_mode):
                stamp = f"{found.st_ino}:{found.st_size}:{found.st_mtime_ns}"
                yield Log(name.removesuffix(".jsonl"), path, stamp, found.st_mtime, found.st_size)
    for error in denied:  # reading it fails too, and that failure is reported
        yield Log(os.path.basename(error.filename), error.filename, "denied", 0)


def _note_opening(summary: Summary, row: Row, log: Log) -> None:
    summary.cwd = summary.cwd or text(row, "cwd") or None
    summary.branch = text(row, "gitBranch") or summary.branch
    summary.started = summary.started or rows.time(row)
    if log.id.startswith("agent-"):
        summary.parent = summary.parent or text(row, "sessionId") or None
    prompt = None if summary.title else rows.prompt(row)
    # A bare command, such as /clear, says nothing about the work.
    if prompt and (prompt.role == "person" or summary.parent):
        is_bare = re.fullmatch(r"/[\w:-]+", prompt.text)
        summary.title = None if is_bare else prompt.text[:_TITLE_CHARACTERS]


def _note_latest(summary: Summary, reply: Row, latest: Row) -> None:
    if tokens := replies.usage(reply):
        summary.model = text(reply["message"], "model") or summary.model
        summary.context_tokens = replies.context(reply) or sum(tokens)
    branch = text(latest, "gitBranch") or text(reply, "gitBranch") or summary.branch
    summary.branch = None if branch == "HEAD" else branch
    summary.updated = rows.time(latest) or rows.time(reply) or summary.updated


def _note_state(summary: Summary, row: Row) -> None:
    if row.get("type") == "assistant":
        is_own = table(row, "message").get("model") == rows.NO_MODEL
        summary.cut_by = rows.cut_by(row) or (summary.cut_by if is_own else None)
    elif row.get("type") == "custom-title":  # from /rename
        summary.title = text(row, "customTitle").strip()[:_TITLE_CHARACTERS] or summary.title
    elif summary.cut_by and (prompt := rows.prompt(row)) and prompt.role == "person":
        summary.cut_by = None


def _add_up(summary: Summary, new: dict[str, Tokens]) -> dict[str, Any]:
    """Add the new requests. Returns those of the last reply, which can go on in a later reading."""
    last: dict[str, Any] = summary.resume.get("last") or {}
    if not new:
        return last
    counted = [summary.tokens or Tokens(), *new.values()]
    counted += [Tokens(*(-count for count in last[name])) for name in last if name in new]
    summary.tokens = Tokens(*map(sum, zip(*counted)))
    reply = next(reversed(new)).partition(replies.ADVISOR)[0]
    return {name: tokens for name, tokens in new.items() if name.startswith(reply)}


def summarize(log: Log, earlier: Summary | None) -> Summary:
    place = earlier.resume.get("place") if earlier else None
    lines = Lines(log.path, place)
    goes_on = earlier and place and not lines.restarted
    summary = earlier.replace() if earlier and goes_on else Summary()
    requests = summary.requests = Requests(is_first=not goes_on)
    reply = latest = b"{}"
    is_opening, used = not (summary.title and summary.cwd), requests.usage
    # Most bytes are in rows that a summary does not need, so only some lines are parsed.
    for line in lines:
        is_result = line.startswith(_RESULT, line.find(b'"message":{', 0, 1000))
        usage_at = line.rfind(b'"usage"', -_END_BYTES if is_result else 0)
        is_whole = line.endswith(b"}\n") and len(line) > 80
        must_parse = is_opening or summary.cut_by or not is_whole
        if usage_at > 0 and not must_parse and (seen := replies.skim(line, usage_at)):
            used[seen[0]] = seen[1]
            reply = latest = line
        elif usage_at > 0 or must_parse or line.find(b'"custom-title"', 0, 80) > 0:
            row = lines.parse(line)
            _note_state(summary, row)
            if is_opening:
                _note_opening(summary, row, log)
                is_opening = not (summary.title and summary.cwd)
            if (
                row.get("type") == "assistant"
                and table(row, "message").get("model") != rows.NO_MODEL
            ):
                if found := replies.requests(row):
                    used.update(found)  # the last row wins
                    reply = line
                lines.skipped += not found
            used.update(replies.relayed(row))
            latest = line if "timestamp" in row else latest
        elif is_result or line.rfind(b'"timestamp"') > 0:
            latest = line
        if len(used) >= _REQUESTS_PER_READING:
            requests.has_more = True
            break
    skipped = summary.resume.get("skipped", 0) + lines.skipped
    summary.skipped = skipped + lines.is_cut
    _note_latest(summary, lines.parse(reply), lines.parse(latest))
    requests.tokens = {name: usage.tokens for name, usage in used.items()}
    last = _add_up(summary, requests.tokens)
    summary.resume = {"place": lines.place, "skipped": skipped, "last": last}
    return summary


def turns(log: Log, position: Position) -> Iterator[Turn]:
    from builder_claude.conversation import Conversation

    lines = Lines(log.path, position.resume.get("place"))
    position.restarted = lines.restarted
    earlier = {} if lines.restarted else position.resume
    conversation = Conversation(log.path, earlier.get("tasks", {}))
    conversation.is_at_work = earlier.get("is_at_work", False)
    for name, offset in earlier.get("open", {}).items():
        conversation.reopen(name, offset, lines.parse_at(offset))
    for name, offset in earlier.get("early", {}).items():
        conversation.early[name] = (offset, lines.parse_at(offset))
    for line in lines:
        yield from conversation.read(lines.parse(line), lines.offset - len(line))
    yield from conversation.release(is_final=not conversation.open)
    skipped = earlier.get("skipped", 0) + lines.skipped
    waiting = {name: offset for name, (offset, *_) in conversation.open.items()}
    position.resume = {"place": lines.place, "skipped": skipped, "open": waiting}
    position.resume.update(tasks=conversation.tasks, is_at_work=conversation.is_at_work)
    position.resume["early"] = {name: offset for name, (offset, _) in conversation.early.items()}
    position.skipped = skipped + lines.is_cut
    yield from conversation.give_up()
