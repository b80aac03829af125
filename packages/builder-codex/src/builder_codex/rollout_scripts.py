"""The commands of a code mode script, for a rollout that has no record of each one.

The script is never run. A command counts only where the script gives it as one plain string.
"""

from __future__ import annotations

import json
import re
from typing import Any

from builder_codex import endings
from builder_core.harness import text
from builder_core.harness.events import Tool

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
#: Strings and comments match too, so that a call which they only mention is passed over.
_CALL = re.compile(
    rf"{_STRING}|//[^\n]*|/\*.*?\*/|\btools\.(exec_command|shell_command|write_stdin)\s*\("
    rf"""(\s*\{{(?:{_STRING}|[^{{}}"'`])*\}})?""",
    re.DOTALL,
)
_FIELD = re.compile(rf"""["']?\b(\w+)["']?\s*:\s*({_STRING}|\d{{1,9}})\s*[,}}]|{_STRING}""", re.S)
_PLAN = re.compile(rf"""{_STRING}|\btools\.update_plan\(((?:{_STRING}|[^()"'`])*)\)""", re.DOTALL)
_STEP = re.compile(rf"""{_STRING}|\{{((?:{_STRING}|[^{{}}"'`])*\}})""", re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_CELL = re.compile(r"Script running with cell ID (\S+)")
_HEAD = re.compile(r"\AScript [^\n]*\nWall time[^\n]*\nOutput:\n*")


def _value(literal: str) -> str | int:
    if literal.isdigit():
        return int(literal)
    return _ESCAPE.sub(
        lambda m: chr(int(m[1][1:], 16)) if m[1][1:] else _LETTERS.get(m[1], m[1]), literal[1:-1]
    )


def _fields(source: str) -> dict[str, Any]:
    return {key: _value(value) for key, value in _FIELD.findall(source) if key}


def plan(script: str) -> list[dict[str, Any]] | None:
    """The steps of the last to-do list that the script spells out."""
    lists = list(filter(None, _PLAN.findall(script))) if "update_plan" in script else []
    steps = map(_fields, _STEP.findall(lists[-1]) if lists else ())
    return [step for step in steps if "step" in step] or None


def calls(script: str) -> list[dict[str, Any]]:
    """Each command and poll, in the form of a model's own call."""
    found = _CALL.findall(script)
    return [{"name": name, "arguments": json.dumps(_fields(rest))} for name, rest in found if name]


def cell(answer: str) -> str:
    """The id by which the model waits for a script that has not ended."""
    found = _CELL.match(answer)
    return found[1] if found else ""


def printed(answer: str) -> str:
    return _HEAD.sub("", answer)


def _result(line: str) -> Tool | None:
    fields = endings.as_object(line) if line.startswith("{") else {}
    tool = Tool("shell")
    tool.output = text(fields, "output")
    if type(fields.get("exit_code")) is int:
        tool.set_exit(fields["exit_code"])
    elif type(fields.get("session_id")) is int:
        tool.job = str(fields["session_id"])
    else:
        return None
    return tool


def results(output: str, count: int) -> list[Tool] | None:
    """One for each call. None if the output does not show which part is whose."""
    found = [tool for line in output.split("\n") if (tool := _result(line))]
    if len(found) == count:
        return found
    if count != 1:
        return None
    told = endings.from_answer(output)
    told.was_cut = told.was_cut and told.output != output  # a script need print no status
    return [told]
