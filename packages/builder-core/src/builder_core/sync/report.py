"""What sync tells the person: a plan as words, JSON or a diff, and what each harness can do."""

from __future__ import annotations

import difflib
import os
import re
import sys
from typing import Any

from builder_core.config import PACK
from builder_core.harness import registry
from builder_core.harness.surface import EVENTS, PAGES, Hooks, Surface
from builder_core.sync import lock, sources
from builder_core.sync.edits.file import Edit
from builder_core.sync.plan import Plan
from builder_core.text.quoting import inert, printable

ENFORCED, ADVISORY, NOT_POSSIBLE = "enforced", "advisory", "not possible"

_COLOURS = {"+": 32, "-": 31, "@": 36}


def _hook(form: Hooks, event: str) -> str:
    if event in form.blocks:
        return ENFORCED
    return ADVISORY if event in form.events else NOT_POSSIBLE


def _permissions(surface: Surface) -> dict[str, str]:
    """builder's hook holds an entry only on a machine that has builder."""
    is_whole = bool(surface.permissions and surface.permissions.is_whole)
    can_hold = is_whole or "pre-tool" in surface.hooks.blocks
    return {
        "permissions": ENFORCED if can_hold else NOT_POSSIBLE,
        "permissions: each one, without builder": ENFORCED if is_whole else NOT_POSSIBLE,
    }


def inventory(surface: Surface) -> dict[str, str]:
    """What a harness enforces, what it takes as advice, and what it cannot do."""
    hooks, mcp, guidance = surface.hooks, surface.mcp, surface.guidance
    can = {True: ENFORCED, False: NOT_POSSIBLE}
    advises = {True: ADVISORY, False: NOT_POSSIBLE}
    return {
        **{f"hook: {event}": _hook(hooks, event) for event in EVENTS},
        "MCP servers": ENFORCED,
        "MCP variable: same name in env": can[bool(mcp.reference or mcp.env_names)],
        "MCP variable: a whole header or bearer": can[bool(mcp.reference or mcp.header_names)],
        "MCP variable: any other place": can[bool(mcp.reference)],
        "MCP variable: a default": can[mcp.has_defaults],
        "MCP servers: SSE": can[mcp.sse is not None],
        **_permissions(surface),
        "guidance": ADVISORY,
        "reminder": advises["prompt" in hooks.informs],
        "personal notes": advises[bool(guidance.personal or guidance.override)],
        "skills": ADVISORY,
        **{kind.replace("_", " "): advises[kind in surface.pages] for kind in PAGES},
    }


def _action(edit: Edit) -> str:
    return "created" if edit.old is None else "removed" if edit.new is None else "updated"


def shown(plan: Plan) -> list[Edit]:
    return [edit for edit in plan.changes if edit.name != lock.LOCAL]


def fields(plan: Plan) -> dict[str, Any]:
    return {
        "changes": [{"path": edit.name, "action": _action(edit)} for edit in shown(plan)],
        "drift": [drift._asdict() for drift in plan.drifts],
        "notes": [note._asdict() for note in plan.notes],
    }


def notes(plan: Plan) -> list[str]:
    titles = {n.harness: f"{registry.adapter(n.harness).TITLE}: " for n in plan.notes if n.harness}
    return [f"note: {titles.get(note.harness or '', '')}{note.text}" for note in plan.notes]


def _line(edit: Edit, folders: str) -> str:
    """The files of one skill, or of the pack, share a line."""
    found = re.match(f"({folders})/", edit.name)
    return f"{_action(edit)} {printable(f'files in {found[0]}' if found else edit.name)}"


def written(plan: Plan) -> list[str]:
    """Each change, and the trust step of each harness whose hooks are new."""
    surfaces = sources.all_surfaces()
    skills = (re.escape(surface.skills) + "/[^/]+" for surface in surfaces.values())
    folders = "|".join([re.escape(PACK), *skills])
    lines = list(dict.fromkeys(_line(edit, folders) for edit in shown(plan)))
    added = {edit.name for edit in plan.changes if edit.record}
    for name, surface in surfaces.items():
        if surface.hooks.file in added and surface.hooks.trust:
            lines.append(f"Your step in {registry.adapter(name).TITLE}: {surface.hooks.trust}")
    return lines


def done(plan: Plan, hand_edits: str) -> list[str]:
    saved = [f"The files with your hand edits are in {hand_edits}."] if hand_edits else []
    return [*written(plan), *saved, *notes(plan)]


def diff(plan: Plan) -> str:
    lines = []
    for edit in shown(plan):
        old, new = (side.text if side else "" for side in (edit.old, edit.new))
        if "\0" in old + new:
            lines.append(f"Binary file {edit.name} is {_action(edit)}\n")
            continue
        before = f"a/{edit.name}" if edit.old else "/dev/null"
        after = f"b/{edit.name}" if edit.new else "/dev/null"
        for line in difflib.unified_diff(old.splitlines(True), new.splitlines(True), before, after):
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(lines)


def show_diff(plan: Plan) -> None:
    """A pipe can end at a terminal too, so no reader gets an escape from a repository's text."""
    text = inert(diff(plan))
    if sys.stdout.isatty():
        for mark, colour in ({} if os.environ.get("NO_COLOR") else _COLOURS).items():
            text = re.sub(f"(?m)^[{mark}].*", f"\033[{colour}m\\g<0>\033[0m", text)
    print(text, end="")
