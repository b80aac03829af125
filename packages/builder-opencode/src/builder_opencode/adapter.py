"""The payloads that plugin.js sends for opencode, the answers that it reads, and the paths.

A payload has `directory`, `session` (opencode's record of it) and `top` (the top-level session's
id). `input` and `output` are the arguments of opencode's own hook, unchanged.
"""

from __future__ import annotations

import os

from builder_core.basics import paths
from builder_core.basics.events import Event, Verdict
from builder_core.basics.payload import table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "opencode"
TITLE = "opencode"
PROGRAMS: tuple[str, ...] = ("opencode",)
MARKERS: tuple[str, ...] = ("OPENCODE",)
SHARED_HOOKS = False
SKILL_NAMESPACE = False

#: `opencode run` gives its sessions this rule.
_NO_QUESTIONS = {"permission": "question", "pattern": "*", "action": "deny"}


def global_folder() -> str:
    return paths.xdg("XDG_CONFIG_HOME", "~/.config", "opencode")


def config_folder() -> str:
    """opencode reads the override as well as the global folder."""
    return paths.folder("OPENCODE_CONFIG_DIR", global_folder())


def skill_folders(project: str) -> list[str]:
    shared = [os.path.expanduser("~/.agents"), os.path.expanduser("~/.claude")]
    local = [os.path.join(project, name) for name in (".opencode", ".agents", ".claude")]
    places = (config_folder(), global_folder(), *shared, *local)
    return [os.path.join(place, "skills") for place in places]


def signs(fields: dict[str, Any]) -> bool:
    return False  # plugin.js always gives the flag


def parse(kind: str, fields: dict[str, Any]) -> Event:
    session = table(fields, "session")
    own = text(session, "id") or text(table(fields, "input"), "sessionID")
    rules = session.get("permission")
    return Event(
        kind,
        session=text(fields, "top") or own,
        subagent=own if session.get("parentID") else "",
        cwd=text(fields, "directory"),
        # opencode stores no start text, so a session that goes on needs it as after compaction.
        source="compact" if fields.get("continued") else "new",
        attended=not (isinstance(rules, list) and _NO_QUESTIONS in rules),
    )


def render(event: Event, verdict: Verdict) -> str:
    return verdict.context
