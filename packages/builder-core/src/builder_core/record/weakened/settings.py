"""How a change of builder.json lets more work pass."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from builder_core.checks import runs
from builder_core.text import jsonc

#: Options with which a runner leaves out tests, or passes with a fault.
_LENIENT = re.compile(
    r"(?<!\S)(?:--(?:deselect|ignore|exclude|skip|exit-zero|pass-?with-?no-?tests|if-present"
    r"|testPathIgnore|grep-invert|update-?snapshot|snapshot-update)[\w-]*|-skip|-short"
    r"|-DskipTests|-Dmaven\.test\.(?:skip|failure\.ignore))(?:[= ](?!-)\S+)?",
    re.I,
)
_FLOOR = re.compile(r"fail-under[= ](\d+)")


def _section(text: str, name: str) -> dict[str, Any] | None:
    """None for a file that does not parse. Each command that reads it says so."""
    try:
        fields = jsonc.loads(text.removeprefix("\ufeff")) if text.strip() else {}
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    found = next((value for key, value in fields.items() if key.strip().lower() == name), None)
    return found if isinstance(found, dict) else {}


def _line(text: str, key: str) -> int:
    found = re.search(rf'"{re.escape(key)}"\s*:', text)
    return text.count("\n", 0, found.start()) + 1 if found else 1


def _loss(old: str, new: str, every: list[str]) -> str | None:
    """`every` has all checks as they are now, since a step can move to another check."""
    if runs.checks_nothing(new) and not runs.checks_nothing(old):
        return "cannot fail now"
    if set(_LENIENT.findall(new)) - set(_LENIENT.findall(old)):
        return "leaves out more now"
    floors = [max(map(int, _FLOOR.findall(text)), default=0) for text in (old, new)]
    if floors[1] < floors[0]:
        return "asks for less coverage now"
    now = [run for text in every for run in runs.find(text, "/") if not run.runs_nothing]
    before = [run for run in runs.find(old, "/") if not run.runs_nothing]
    for run in before:
        same = [each for each in now if each.kind == run.kind]
        # A command that builder does not know can run anything.
        if not same and (runs.find(new, "/") or new in old):
            return f"runs no {run.kind} step now"
        if same and not run.is_part and all(each.is_part for each in same):
            return "runs only a part now"
        if same and run.owns_pass and not any(each.owns_pass for each in same):
            return "can hide a failure now"
    steps = {step.strip() for step in old.split("&&")}
    kept = {step.strip() for text in every for step in text.split("&&")}
    if {step.strip() for step in new.split("&&")} < steps and not steps <= kept:
        return "lost a step"
    return None


def loosened(old: str, new: str) -> Iterator[tuple[str, int, str]]:
    """The name, the line and what happened."""
    before, after = (
        None if checks is None else {k: v.strip() for k, v in checks.items() if isinstance(v, str)}
        for checks in (_section(old, "checks"), _section(new, "checks"))
    )
    if before is None or after is None:
        return
    every = list(after.values())
    for name, command in before.items():
        if any(command == step.strip() for text in every for step in [text, *text.split("&&")]):
            continue
        if name in after:
            if loss := _loss(command, after[name], every):
                yield name, _line(new, name), f"{loss}: {after[name]}"
        elif all(_loss(command, after[each], every) for each in after.keys() - before.keys()):
            yield name, _line(old, name), f"removed: {command}"
    for gate in ("proof", "review"):
        had, has = ((_section(text, "gates") or {}).get(gate) for text in (old, new))
        if had is True and has is not True:
            yield f"gates.{gate}", _line(new, gate), f"a push needs no {gate} now"
