"""Claude Code's session files as canonical transcripts."""

from __future__ import annotations

import json
import os
import re
import stat
from collections.abc import Iterator

from builder_claude import adapter, replies
from builder_core.harness import Lines, table, text, times
from builder_core.harness.transcripts import (
    Log,
    Position,
    Requests,
    Summary,
    Tokens,
    ToolCall,
    Turn,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Row = dict[str, Any]

RESUME = ("claude", "--resume")
VERBATIM = True

_REQUESTS_PER_READING = 20_000
_OPEN_CALLS = 100
_TITLE_CHARACTERS = 1000
_INPUT_CHARACTERS = 1000
#: The harness writes these as the user's messages, and some versions give them no other mark.
_NOT_TYPED = (
    "<task-notification>",
    "<agent-message",
    "<local-command-",
    "<teammate-message",
    "<ide_opened_file>",
    "<ide_selection>",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<system-reminder>",
    "[Request interrupted by user",
)
_IN_BACKGROUND = r"Command running in background with ID: (\w+)"
#: The harness gives this name to its own replies, such as the text of an API error.
_NO_MODEL = "<synthetic>"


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


def _time(row: Row) -> float | None:
    """With its milliseconds: a fork can start in the same second as its source."""
    stamp = text(row, "timestamp")
    seconds, fraction = times.from_rfc3339(stamp), re.match(r"\.[0-9]+", stamp[19:])
    return seconds + float(fraction[0]) if seconds and fraction else seconds


def _blocks(content: object) -> list[Row]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []


def _words(content: object) -> str:
    return "\n".join(text(b, "text") for b in _blocks(content) if b.get("type") == "text").strip()


def _as_typed(words: str) -> str:
    """A slash command is stored as markup."""
    if not words.startswith("<command-"):
        return words
    parts = dict(re.findall(r"<command-(name|args)>(.*?)</command-\1>", words, re.S))
    return f"{parts.get('name', '')} {parts.get('args', '')}".strip() or words


def _is_local_command(words: str) -> bool:
    """Such as /clear. A command that goes to the agent has its message before its name."""
    return words.startswith("<command-name>") and "<command-message>" in words


def _prompt(row: Row) -> Turn | None:
    """The message in a user row, or in one that was queued in mid-turn."""
    source, content = row, table(row, "message").get("content")
    if row.get("type") == "attachment" and table(row, "attachment").get("type") == "queued_command":
        source, content = row["attachment"], row["attachment"].get("prompt")
    elif row.get("type") != "user":
        return None
    said = [text(block, "text").strip() for block in _blocks(content)]
    typed = "\n".join(words for words in said if words and not words.startswith(_NOT_TYPED))
    is_typed = (
        typed
        and not _is_local_command(typed)
        and not any(map(row.get, ("isMeta", "isCompactSummary", "isSidechain")))
        and table(source, "origin").get("kind", "human") == "human"
        and row.get("promptSource") != "system"
    )
    if is_typed:
        return Turn("person", _as_typed(typed), _time(row))
    return Turn("note", _words(content), _time(row)) if any(said) else None


def _note_opening(summary: Summary, row: Row, log: Log) -> None:
    summary.cwd = summary.cwd or text(row, "cwd") or None
    summary.branch = text(row, "gitBranch") or summary.branch
    summary.started = summary.started or _time(row)
    if log.id.startswith("agent-"):
        summary.parent = summary.parent or text(row, "sessionId") or None
    prompt = None if summary.title else _prompt(row)
    # A bare command, such as /clear, says nothing about the work.
    if prompt and (prompt.role == "person" or summary.parent):
        is_bare = re.fullmatch(r"/[\w-]+", prompt.text)
        summary.title = None if is_bare else prompt.text[:_TITLE_CHARACTERS]


def _note_latest(summary: Summary, reply: Row, latest: Row) -> None:
    if tokens := replies.usage(reply):
        summary.model = text(reply["message"], "model") or summary.model
        summary.context_tokens = sum(tokens)
    branch = text(latest, "gitBranch") or text(reply, "gitBranch") or summary.branch
    summary.branch = None if branch == "HEAD" else branch
    summary.updated = _time(latest) or _time(reply) or summary.updated


def _add_up(summary: Summary, requests: Requests) -> list[Any] | None:
    """Add the new requests. Returns the last one, whose rows can go on in the next reading."""
    last: list[Any] | None = summary.resume.get("last")
    if not requests.tokens:
        return last
    counted = [summary.tokens or Tokens(), *requests.tokens.values()]
    if last and last[0] in requests.tokens:
        counted.append(Tokens(*(-count for count in last[1])))
    summary.tokens = Tokens(*map(sum, zip(*counted)))
    return list(next(reversed(requests.tokens.items())))


def summarize(log: Log, earlier: Summary | None) -> Summary:
    place = earlier.resume.get("place") if earlier else None
    lines = Lines(log.path, place)
    goes_on = earlier and place and not lines.restarted
    summary = earlier.replace() if earlier and goes_on else Summary()
    requests = summary.requests = Requests(is_first=not goes_on)
    reply = latest = b"{}"
    is_opening, counts = not (summary.title and summary.cwd), requests.tokens
    # Most bytes are in rows that a summary does not need, so only some lines are parsed.
    for line in lines:
        usage_at, is_whole = line.rfind(b'"usage"'), line.endswith(b"}\n") and len(line) > 80
        if (
            usage_at > 0
            and is_whole
            and not is_opening
            and (seen := replies.glance(line, usage_at))
        ):
            counts[seen[0]] = seen[1]
            reply = latest = line
        elif usage_at > 0 or is_opening or not is_whole:
            row = lines.parse(line)
            if is_opening:
                _note_opening(summary, row, log)
                is_opening = not (summary.title and summary.cwd)
            if row.get("type") == "assistant" and table(row, "message").get("model") != _NO_MODEL:
                if tokens := replies.usage(row):
                    counts[replies.request_id(row)], reply = tokens, line  # the last row wins
                lines.skipped += not tokens
            latest = line if "timestamp" in row else latest
        elif line.rfind(b'"timestamp"') > 0:
            latest = line
        if len(counts) >= _REQUESTS_PER_READING:
            requests.has_more = True
            break
    skipped = summary.resume.get("skipped", 0) + lines.skipped
    summary.skipped = skipped + lines.is_cut
    _note_latest(summary, lines.parse(reply), lines.parse(latest))
    summary.resume = {"place": lines.place, "skipped": skipped, "last": _add_up(summary, requests)}
    return summary


def _call(row: Row, block: Row) -> Turn:
    name, arguments = text(block, "name"), table(block, "input")
    tool = adapter.parse("pre-tool", {"tool_name": name, "tool_input": arguments}).tool
    paths = tuple(filter(None, tool.paths))
    shown = tool.command or " ".join(paths)
    shown = shown or json.dumps(arguments, ensure_ascii=False)[:_INPUT_CHARACTERS]
    call = ToolCall(tool.kind, name, shown, paths, cwd=text(row, "cwd") or None)
    return Turn("tool", at=_time(row), tool=call, branch=text(row, "gitBranch") or None)


def _finish(call: ToolCall, row: Row, block: Row) -> str:
    """Returns the id of the background task, if the call goes on as one."""
    call.output, call.passed = _words(block.get("content")), not block.get("is_error")
    if call.kind != "shell":
        return ""
    fields: Row = {"hook_event_name": "PostToolUseFailure", "error": call.output}
    if call.passed:
        answer = {"stdout": "", **table(row, "toolUseResult")}
        fields = {"tool_name": call.name, "tool_response": answer}
    tool = adapter.parse("post-tool", fields).tool
    never_ran = not call.passed and not call.output.startswith("Exit code ")
    call.passed, call.was_cut = tool.passed, tool.was_cut or never_ran
    # A subagent's rows can lack `toolUseResult`.
    if named := re.match(_IN_BACKGROUND, call.output):
        call.passed = None
    return tool.job.partition(" ")[0] or (named[1] if named else "")


def _finish_task(call: ToolCall, task: str, path: str, offset: int) -> None:
    """The call keeps its place among the turns, and gets the result from later in the log."""
    from builder_claude import background
    from builder_core.harness import endings

    if ended := background.from_rows(endings.rows(path, task, offset), task):
        call.end_as(ended)


class _Conversation:
    """Pairs each call with its result. An open call is kept with the offset of its line."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.open: dict[str, tuple[int, Turn]] = {}

    def reopen(self, name: str, offset: int, row: Row) -> None:
        for block in _blocks(table(row, "message").get("content")):
            if block.get("id") == name:
                self.open[name] = (offset, _call(row, block))

    def give_up(self, keep: int = 0) -> Iterator[Turn]:
        while len(self.open) > keep:
            yield self.open.pop(next(iter(self.open)))[1]

    def read(self, row: Row, offset: int) -> Iterator[Turn]:
        message, is_reply = table(row, "message"), row.get("type") == "assistant"
        if is_reply and (words := _words(message.get("content"))):
            is_own = message.get("model") == _NO_MODEL
            is_final = not is_own and message.get("stop_reason") in ("end_turn", "stop_sequence")
            yield Turn("note" if is_own else "agent", words, _time(row), is_final=is_final)
        for block in _blocks(message.get("content")):
            if is_reply and block.get("type") == "tool_use" and text(block, "id"):
                yield from self.give_up(keep=_OPEN_CALLS)
                self.open[text(block, "id")] = (offset, _call(row, block))
            elif row.get("type") == "user" and text(block, "tool_use_id") in self.open:
                _, turn = self.open.pop(block["tool_use_id"])
                assert turn.tool
                if task := _finish(turn.tool, row, block):
                    _finish_task(turn.tool, task, self._path, offset)
                yield turn
        if prompt := _prompt(row):
            if prompt.role == "person" and row["type"] == "user":  # a new turn: no result will come
                yield from self.give_up()
            yield prompt


def turns(log: Log, position: Position) -> Iterator[Turn]:
    lines, conversation = Lines(log.path, position.resume.get("place")), _Conversation(log.path)
    position.restarted = lines.restarted
    earlier = {} if lines.restarted else position.resume
    for name, offset in earlier.get("open", {}).items():
        conversation.reopen(name, offset, lines.parse_at(offset))
    for line in lines:
        yield from conversation.read(lines.parse(line), lines.offset - len(line))
    skipped = earlier.get("skipped", 0) + lines.skipped
    waiting = {name: offset for name, (offset, _) in conversation.open.items()}
    position.resume = {"place": lines.place, "skipped": skipped, "open": waiting}
    position.skipped = skipped + lines.is_cut
    yield from conversation.give_up()
