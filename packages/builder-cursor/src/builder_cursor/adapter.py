"""Cursor CLI's hook payloads, answers and paths, from its documented contract."""

from __future__ import annotations

import os

from builder_core.basics import paths
from builder_core.basics.events import Event, Verdict
from builder_core.basics.payload import dumps, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "cursor"
TITLE = "Cursor CLI"
# Its other name, `agent`, is too common to prove that a program is Cursor.
PROGRAMS: tuple[str, ...] = ("cursor-agent",)
MARKERS: tuple[str, ...] = ("CURSOR_AGENT", "CURSOR_VERSION")
SHARED_HOOKS = False
SKILL_NAMESPACE = False

# subagentStart takes no context, so a subagent in Cursor cannot get the rules.
EVENTS = {"sessionStart": "session-start", "postToolUse": "post-tool"}


def config_folder() -> str:
    return paths.folder("CURSOR_CONFIG_DIR", "~/.cursor")


def skill_folders(project: str) -> list[str]:
    shared = [os.path.expanduser("~/.agents"), os.path.expanduser("~/.claude")]
    local = [os.path.join(project, name) for name in (".cursor", ".agents", ".claude")]
    return [os.path.join(place, "skills") for place in (config_folder(), *shared, *local)]


def signs(fields: dict[str, Any]) -> bool:
    return "cursor_version" in fields


def _cwd(fields: dict[str, Any]) -> str:
    """A plugin's hooks run in the plugin's folder, and each of these sources can be empty."""
    roots = fields.get("workspace_roots")
    first = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    return text(fields, "cwd") or first or os.environ.get("CURSOR_PROJECT_DIR", "")


def parse(kind: str, fields: dict[str, Any]) -> Event:
    session = text(fields, "conversation_id")
    return Event(
        kind,
        session=session,
        subagent=text(fields, "subagent_id"),
        cwd=_cwd(fields),
        attended=fields.get("is_background_agent") is not True,
        # Cursor also runs the hooks of builder's plugin for Claude Code.
        repeat_key=session if kind == "session-start" else "",
    )


def render(event: Event, verdict: Verdict) -> str:
    # An empty output counts as a failed hook, so no opinion is an empty object.
    if verdict.context and event.kind != "subagent-start":
        return dumps({"additional_context": verdict.context})
    return "{}"
