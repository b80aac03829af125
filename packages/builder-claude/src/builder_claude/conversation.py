"""The rows of one session file as turns."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from builder_claude import adapter, rows
from builder_core.harness import table, text
from builder_core.harness.transcripts import Todo, ToolCall, Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Row = dict[str, Any]

_OPEN_CALLS = 100
_EARLY_RESULTS = 10
_INPUT_CHARACTERS = 1000
_IN_BACKGROUND = r"Command running in background with ID: (\w+)"


def _call(row: Row, block: Row) -> Turn:
    name, arguments = text(block, "name"), table(block, "input")
    tool = adapter.parse("pre-tool", {"tool_name": name, "tool_input": arguments}).tool
    paths = tuple(filter(None, tool.paths))
    shown = tool.command or " ".join(paths)
    shown = shown or json.dumps(arguments, ensure_ascii=False)[:_INPUT_CHARACTERS]
    call = ToolCall(tool.kind, name, shown, paths, cwd=text(row, "cwd") or None)
    return Turn("tool", at=rows.time(row), tool=call, branch=text(row, "gitBranch") or None)


def _finish(call: ToolCall, row: Row, block: Row) -> str:
    """Returns the id of the background task, if the call goes on as one."""
    call.output, call.passed = rows.words(block.get("content")), not block.get("is_error")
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


class Conversation:
    """Pairs each call with its result. An open call is kept with the offset of its line."""

    def __init__(self, path: str, tasks: dict[str, list[str]]) -> None:
        self._path = path
        #: By the id of a call, each result that the harness wrote before it, with its offset.
        self.early: dict[str, tuple[int, Row]] = {}
        self.open: dict[str, tuple[int, Turn, Row]] = {}
        #: The text and the state of each item that the task tools made, by its id.
        self.tasks = dict(tasks)
        #: A text with no `stop_reason`, as in older versions. What follows says if it was final.
        self._held: Turn | None = None
        #: The last message is a call's result, so the agent's turn has no end yet.
        self.is_at_work = False
        #: The id of the reply that made the latest call.
        self._caller = ""

    def reopen(self, name: str, offset: int, row: Row) -> None:
        for block in rows.blocks(table(row, "message").get("content")):
            if block.get("id") == name:
                self._open(name, offset, row, block)

    def _open(self, name: str, offset: int, row: Row, block: Row) -> None:
        self.open[name] = (offset, _call(row, block), table(block, "input"))
        self._caller = text(table(row, "message"), "id")

    def give_up(self, keep: int = 0) -> Iterator[Turn]:
        while len(self.open) > keep:
            yield self.open.pop(next(iter(self.open)))[1]

    def release(self, *, is_final: bool) -> Iterator[Turn]:
        held, self._held = self._held, None
        if held:
            held.is_final = is_final
            yield held

    def _note_work(self, turn: Turn, name: str, arguments: Row, result: Row) -> None:
        """For a call that passed. The person can edit a plan, so the result's copy comes first."""
        if name == "ExitPlanMode":
            turn.plan = text(result, "plan") or text(arguments, "plan") or None
        elif name == "TodoWrite":
            items = rows.blocks(arguments.get("todos"))
            turn.todos = tuple(Todo(text(item, "content"), text(item, "status")) for item in items)
        elif name in ("TaskCreate", "TaskUpdate"):
            task = text(arguments, "taskId") or text(table(result, "task"), "id")
            subject, state = self.tasks.get(task, ("", "pending"))
            subject = text(arguments, "subject") or subject
            if task and subject and result.get("success") is not False:
                self.tasks[task] = [subject, text(arguments, "status") or state]
                turn.todos = tuple(Todo(*t) for t in self.tasks.values() if t[1] != "deleted")

    def _close(self, name: str, offset: int, row: Row) -> Turn:
        _, turn, arguments = self.open.pop(name)
        results = rows.blocks(table(row, "message").get("content"))
        block = next((block for block in results if block.get("tool_use_id") == name), {})
        assert turn.tool
        self.is_at_work = True
        if task := _finish(turn.tool, row, block):
            _finish_task(turn.tool, task, self._path, offset)
        if turn.tool.passed:
            self._note_work(turn, turn.tool.name, arguments, table(row, "toolUseResult"))
        return turn

    def read(self, row: Row, offset: int) -> Iterator[Turn]:
        message, is_reply = table(row, "message"), row.get("type") == "assistant"
        prompt = rows.prompt(row)
        if is_reply or prompt or row.get("type") == "user":
            is_over = prompt is not None and not prompt.text.startswith(rows.INTERRUPTED)
            yield from self.release(is_final=is_over)
        elif row.get("subtype") in ("stop_hook_summary", "turn_duration"):
            if self.is_at_work:  # the turn ended with no closing text
                self._held, self.is_at_work = Turn("agent", "", rows.time(row)), False
            yield from self.release(is_final=True)
        # The model is asked again only after each result, so an open call has lost its own.
        if is_reply and text(message, "id") != self._caller and not row.get("isSidechain"):
            yield from self.give_up()
        if is_reply and (said := rows.words(message.get("content"))):
            self.is_at_work = False
            if message.get("model") == rows.NO_MODEL:
                yield Turn("note", said, rows.time(row), cut_by=rows.cut_by(row))
            else:
                self._held = Turn("agent", said, rows.time(row))
                if reason := message.get("stop_reason"):
                    yield from self.release(is_final=reason in ("end_turn", "stop_sequence"))
        for block in rows.blocks(message.get("content")):
            if is_reply and block.get("type") == "tool_use" and (name := text(block, "id")):
                yield from self.release(is_final=False)
                yield from self.give_up(keep=_OPEN_CALLS)
                self._open(name, offset, row, block)
                if name in self.early:
                    yield self._close(name, *self.early.pop(name))
            elif row.get("type") == "user" and (name := text(block, "tool_use_id")):
                if name in self.open:
                    yield self._close(name, offset, row)
                else:
                    self.early = dict(
                        [*self.early.items(), (name, (offset, row))][-_EARLY_RESULTS:]
                    )
        if prompt:
            self.is_at_work = self.is_at_work and not prompt.text.startswith(rows.INTERRUPTED)
            if prompt.role == "person" and row["type"] == "user":  # a new turn: no result will come
                yield from self.give_up()
            yield prompt
