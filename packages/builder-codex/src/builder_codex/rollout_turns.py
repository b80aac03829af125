"""A rollout's records, joined into turns."""

from __future__ import annotations

import copy
import time
from collections.abc import Iterator
from typing import Any

from builder_codex import endings, rollout_calls, rollout_scripts
from builder_codex.rollout import Record, Thread, cut_by, lines_of, words
from builder_core.harness import table, text, times
from builder_core.harness.events import Tool
from builder_core.harness.transcripts import Log, Position, Todo, ToolCall, Turn

_MAX_OPEN_CALLS = 64
_MAX_OPEN_INPUT = 100_000
_MAX_OPEN_OUTPUT = 64_000
#: What Codex sends for the person who accepts a plan.
_APPROVAL = "Implement the plan."
#: After this long with no record, a reply that stops halfway is taken to be over.
_QUIET_SECONDS = 60


def read(log: Log, position: Position) -> Iterator[Turn]:
    lines = lines_of(log.path, position.resume.get("place"))
    position.restarted = lines.restarted
    notes = {} if lines.restarted else copy.deepcopy(position.resume)
    thread = Thread(log.id, notes)
    joiner = _Joiner(thread, notes)
    for line in lines:
        for record in thread.records(lines, line):
            yield from joiner.add(record)
    if time.time() - log.modified > _QUIET_SECONDS:
        yield from joiner.release(is_final=False)
    notes.update(place=lines.place, skipped=notes.get("skipped", 0) + lines.skipped)
    position.resume, position.skipped = notes, notes["skipped"] + lines.is_cut
    yield from joiner.unanswered()


def _turn(waiting: dict[str, Any]) -> tuple[Turn, ToolCall]:
    call = ToolCall(**{**waiting["call"], "paths": tuple(waiting["call"]["paths"])})
    listed = waiting.get("todos")
    todos = None if listed is None else tuple(Todo(*todo) for todo in listed)
    return Turn("tool", at=waiting["at"], tool=call, todos=todos), call


class _Joiner:
    """What waits for a later record is in `notes`: the open calls, and the agent's last message."""

    def __init__(self, thread: Thread, notes: dict[str, Any]) -> None:
        self._thread, self._notes = thread, notes
        self._open: dict[str, dict[str, Any]] = notes.setdefault("open", {})

    def add(self, record: Record) -> Iterator[Turn]:
        kind, payload, at = record.kind, record.payload, times.from_rfc3339(record.timestamp)
        if cut := cut_by(record):
            yield from self.release(is_final=False)
            yield Turn("note", cut[1], at, cut_by=cut[0])
            return
        if kind in ("token_count", "task_complete"):  # the reply is over, with no call after it
            yield from self.release(is_final=True)
            return
        if kind in ("function_call", "custom_tool_call", "task_started", "turn_aborted"):
            yield from self.release(is_final=False)
        if kind in ("session_meta", "turn_context") and text(payload, "cwd"):
            self._notes["cwd"] = payload["cwd"]
        message = self._thread.message(record)
        if message is not None:  # the form of a message shows the form of the calls after it
            self._notes["has_items"] = kind == "item_completed"
            yield from self._say("note" if self._thread.is_subagent else "person", message, at)
        elif kind == "item_completed":
            yield from self._item(table(payload, "item"), at)
        elif kind in ("patch_apply_end", "mcp_tool_call_end"):
            yield from self._item(rollout_calls.as_item(kind, payload), at)
        elif kind == "exec_command_end":
            yield from self._command_end(payload, at)
        elif kind == "agent_message":
            yield from self._reply(text(payload, "message"), text(payload, "phase"), at)
        elif kind == "compacted":
            yield from self._say("note", text(payload, "message"), at)
        elif kind in ("function_call", "custom_tool_call"):
            yield from self._ask(payload, at)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._output(text(payload, "call_id"), words(payload.get("output")), at)
        elif kind == "turn_aborted" and text(payload, "reason") == "interrupted":
            yield Turn("note", payload["reason"], at, cut_by="person")
        elif kind == "task_started":
            yield from self._abandon(list(self._open))

    def release(self, *, is_final: bool) -> Iterator[Turn]:
        if "held" in self._notes:
            said, at = self._notes.pop("held")
            yield Turn("agent", said, at, is_final=is_final)

    def unanswered(self) -> Iterator[Turn]:
        return (_turn(waiting)[0] for waiting in self._open.values())

    def _say(self, role: str, said: str, at: float | None) -> Iterator[Turn]:
        yield from self.release(is_final=False)
        plan = self._notes.pop("plan", None) if role == "person" else None
        if said:
            yield Turn(role, said, at, plan=plan if said == _APPROVAL else None)

    def _reply(self, said: str, phase: str, at: float | None) -> Iterator[Turn]:
        """Where the model gives no phase, only the next records show whether it went on."""
        yield from self.release(is_final=False)
        if said:
            self._notes["held"] = [said, at]
        if phase:
            yield from self.release(is_final=phase == "final_answer")

    def _item(self, item: dict[str, Any], at: float | None) -> Iterator[Turn]:
        if item.get("type") == "AgentMessage":
            yield from self._reply(words(item.get("content")), text(item, "phase"), at)
        elif item.get("type") == "Plan":
            self._notes["plan"] = text(item, "text")
            yield from self._reply(text(item, "text"), "", at)
        elif item.get("type") == "HookPrompt":
            yield from self._say("note", words(item.get("fragments")), at)
        elif call := rollout_calls.completed(item):
            yield from self.release(is_final=False)
            asked = self._open.pop(text(item, "id"), None)
            if not asked:
                for script in (w for w in self._open.values() if w["call"]["name"] == "exec"):
                    script["made_calls"] = True
                    if call.kind == "shell":
                        script.pop("inner", None)
            elif "job" in asked:
                at, call.ended = asked["at"], at
            yield Turn("tool", at=at, tool=call)

    def _ask(self, payload: dict[str, Any], at: float | None) -> Iterator[Turn]:
        key = text(payload, "call_id")
        call = rollout_calls.asked(payload, self._notes.get("cwd", ""))
        call.input = call.input[:_MAX_OPEN_INPUT]
        yield from self._abandon([key] if key in self._open else [*self._open][:-_MAX_OPEN_CALLS])
        self._open[key] = {
            "call": dict(vars(call)),
            "at": at,
            "todos": rollout_calls.todos(payload),
        }
        if call.name == "exec" and not self._notes.get("has_items"):
            script = text(payload, "input")[:_MAX_OPEN_INPUT]
            self._open[key]["inner"] = rollout_scripts.calls(script)

    def _command_end(self, event: dict[str, Any], at: float | None) -> Iterator[Turn]:
        """Some rollouts drop this event's output. The model's answer or its polls then have it."""
        key, ended = text(event, "call_id"), endings.from_item(event)
        if key not in self._open:
            if any("inner" in waiting for waiting in self._open.values()) and ended.output:
                yield from self._item({**event, "type": "CommandExecution"}, at)
        elif ended.output or "job" in self._open[key]:
            ended.output = ended.output or self._open[key]["output"]
            yield from self._end(key, ended, at)

    def _output(self, key: str, output: str, at: float | None) -> Iterator[Turn]:
        if key not in self._open:  # its completed item came first
            return
        cell = rollout_calls.awaited(_turn(self._open[key])[1])
        if script := next((k for k, w in self._open.items() if w.get("cell") == cell), None):
            del self._open[key]
            key = script
        if self._open[key].get("inner"):
            yield from self._script(key, output, at)
        else:
            yield from self._answer(key, output, endings.from_answer(output), at)

    def _script(self, key: str, answer: str, at: float | None) -> Iterator[Turn]:
        waiting = self._open[key]
        output = "\n".join(filter(None, (waiting.get("output"), rollout_scripts.printed(answer))))
        if cell := rollout_scripts.cell(answer):
            waiting.update(cell=cell, output=output[-_MAX_OPEN_OUTPUT:])
            return
        del self._open[key]
        inner = waiting["inner"]
        results = rollout_scripts.results(output, len(inner))
        is_known = True
        for number, payload in enumerate(inner):
            if not rollout_calls.asked(payload).input:  # the script computes this command
                is_known = False
                continue
            told = results[number] if results else Tool("shell")
            name = f"job {told.job}" if told.job and payload["name"] != "write_stdin" else key
            yield from self._ask({**payload, "call_id": name}, waiting["at"])
            yield from self._answer(name, told.output, told, at)
        if waiting["todos"] or not (results and is_known and answer.startswith("Script completed")):
            turn, call = _turn(waiting)
            call.output = output
            yield turn

    def _answer(self, key: str, output: str, told: Tool, at: float | None) -> Iterator[Turn]:
        turn, call = _turn(self._open[key])
        if rollout_calls.is_running(call, output, told):
            self._open[key].update(job=told.job, output=told.output[-_MAX_OPEN_OUTPUT:])
            return
        if job := rollout_calls.polled(call):
            yield from self._poll(job, told, at)
        # A script that ends well adds nothing to the calls that it made.
        is_spent = self._open.pop(key).get("made_calls") and output.startswith("Script completed")
        if turn.todos or not is_spent:
            rollout_calls.answer(call, output, told)
            yield turn

    def _poll(self, job: str, told: Tool, at: float | None) -> Iterator[Turn]:
        """In a rollout with no completed items, only the polls show how a long command ended."""
        key = next((key for key, waiting in self._open.items() if waiting.get("job") == job), None)
        if key is None or not (told.job or told.passed is not None):
            return
        waiting = self._open[key]
        told.output = waiting["output"] = (waiting["output"] + told.output)[-_MAX_OPEN_OUTPUT:]
        if not told.job:
            yield from self._end(key, told, at)

    def _end(self, key: str, ended: Tool, at: float | None) -> Iterator[Turn]:
        waiting = self._open.pop(key)
        turn, call = _turn(waiting)
        call.end_as(ended)
        call.ended = at if "job" in waiting else None
        yield turn

    def _abandon(self, keys: list[str]) -> Iterator[Turn]:
        """These calls will get no result, so they must not stay the last turns for ever."""
        for key in keys:
            waiting = self._open.pop(key)
            turn, call = _turn(waiting)
            call.output, call.was_cut = waiting.get("output", ""), True
            yield turn
