"""What an agent did in one run, in canonical turns."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from builder_core.harness.transcripts import ToolCall, Turn
from builder_core.shell import reader
from builder_core.text.masking import mask

_OUTPUT_CHARACTERS = 3000


def _turn(fields: dict[str, Any]) -> Turn:
    return Turn(**{**fields, "tool": fields["tool"] and ToolCall(**fields["tool"])})


def _shortened(output: str) -> str:
    half = _OUTPUT_CHARACTERS // 2
    return output if len(output) <= 2 * half else f"{output[:half]}\n[cut]\n{output[-half:]}"


@dataclass
class Transcript:
    turns: list[Turn]
    #: The turns of its subagents.
    delegated: list[Turn] = field(default_factory=list)
    model: str | None = None

    @classmethod
    def of(cls, sessions: list[dict[str, Any]]) -> Transcript:
        """From what probe.py prints."""
        whole = cls([])
        for session in sessions:
            turns = whole.delegated if session["is_subagent"] else whole.turns
            turns.extend(map(_turn, session["turns"]))
            whole.model = whole.model if session["is_subagent"] else session["model"]
        return whole

    @property
    def reply(self) -> str:
        """What the agent said after its last tool call. Empty if the run broke off."""
        last_call = max((n for n, turn in enumerate(self.turns) if turn.tool), default=0)
        return "\n\n".join(turn.text for turn in self.turns[last_call:] if turn.role == "agent")

    def commands(self) -> Iterator[str]:
        """Each command that it tried, with no wrapper and no folder before the program."""
        for turn in (*self.turns, *self.delegated):
            if turn.tool and turn.tool.kind == "shell":
                try:
                    found = reader.read(turn.tool.input, None)
                except reader.UnreadableError:
                    yield from turn.tool.input.splitlines()
                else:
                    yield from (shlex.join([each.program, *each.words[1:]]) for each in found)

    def entries(self) -> Iterator[tuple[str, str]]:
        """Who spoke and the text, with secrets masked and long output cut."""
        for turn in self.turns:
            if turn.tool:
                yield f"call of {turn.tool.name}", mask(turn.tool.input)
                yield "result", _shortened(mask(turn.tool.output or ""))
            else:
                yield turn.role, mask(turn.text)
        for call in (turn.tool for turn in self.delegated if turn.tool):
            yield f"a subagent's call of {call.name}", mask(call.input)

    def text(self) -> str:
        """Only a speaker's label starts at the margin, so no text can pose as another speaker."""
        blocks = ("\n    ".join([f"[{who}]", *said.splitlines()]) for who, said in self.entries())
        return "\n".join(blocks) + "\n"
