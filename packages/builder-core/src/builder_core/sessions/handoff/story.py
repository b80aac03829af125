"""What the person and the agent said in a session, as far as the next agent needs it."""

from __future__ import annotations

from collections import deque
from typing import Any

from builder_core.guards import yes_words
from builder_core.harness.transcripts import Todo, Turn
from builder_core.sessions.handoff import excerpts

#: In characters. The later requests share one budget, and the newest come first.
_REQUEST = _PLAN = 20_000
_LATER = 12_000
_ANSWER = 6_000
_LAST_STEPS = 6
_MAX_TODOS = 40


def _step(turn: Turn, result: str | None) -> dict[str, Any]:
    call = turn.tool
    if call is None:
        return {"role": turn.role, "text": excerpts.prose(turn.text, 600), "result": None}
    what = ", ".join(call.paths) if call.paths else call.input
    text = excerpts.start(f"{call.name}: {what}", 300)
    return {"role": "tool", "text": text, "result": result}


class Story:
    def __init__(self, is_subagent: bool) -> None:
        self._is_subagent = is_subagent
        self._requests: list[str] = []
        self._last: deque[tuple[Turn, str | None]] = deque(maxlen=_LAST_STEPS)
        self._plan: str | None = None
        self._todos: tuple[Todo, ...] = ()
        #: How many requests had come when each was last written.
        self._plan_at = self._todos_at = 0
        self._answer: str | None = None
        self._end = Turn("note")

    def add(self, turn: Turn, result: str | None) -> None:
        is_task = self._is_subagent and turn.role == "note" and not self._last
        is_asked = turn.role == "person" or (is_task and not turn.cut_by)
        if is_asked and turn.text.strip() and not yes_words.parse(turn.text):
            self._requests.append(turn.text)
        if turn.role != "note":
            self._last.append((turn, result))
        # A reader gives a call that never ended, such as a server, after all other turns.
        is_late = turn.tool and turn.at and turn.at <= (self._end.at or 0)
        if (turn.role != "note" or turn.cut_by) and not is_late:
            self._end = turn
        if turn.is_final:
            self._answer = turn.text or None
        if turn.plan:
            self._plan, self._plan_at = turn.plan, len(self._requests)
        if turn.todos is not None:
            self._todos, self._todos_at = turn.todos, len(self._requests)

    def _later(self) -> list[str]:
        kept: list[str] = []
        left = _LATER
        for text in reversed(self._requests[1:]):
            if kept and len(text) > left:
                break
            kept.insert(0, excerpts.prose(text, _LATER))
            left -= len(text)
        return kept

    def fields(self) -> dict[str, Any]:
        later = self._later()
        todos = [todo for todo in self._todos if todo.state != "completed"][:_MAX_TODOS]
        return {
            "finished": self._end.is_final,
            "cut_by": self._end.cut_by,
            "request": excerpts.prose(self._requests[0], _REQUEST) if self._requests else None,
            "later_requests": later,
            "more_requests": len(self._requests[1:]) - len(later),
            "plan": self._plan and excerpts.prose(self._plan, _PLAN),
            "todos": [{"text": excerpts.prose(t.text, 500), "state": t.state} for t in todos],
            "requests_after_plan": len(self._requests) - self._plan_at if self._plan else 0,
            "requests_after_todos": len(self._requests) - self._todos_at if todos else 0,
            "answer": self._answer and excerpts.prose(self._answer, _ANSWER),
            "last_steps": [_step(*step) for step in self._last],
        }
