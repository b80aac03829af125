"""Claude Code's hook payloads, answers and paths."""

from __future__ import annotations

import os

from builder_core.basics import paths
from builder_core.basics.events import Event, Verdict
from builder_core.basics.payload import dumps, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "claude"
TITLE = "Claude Code"
PROGRAMS: tuple[str, ...] = ("claude",)
MARKERS: tuple[str, ...] = ("CLAUDECODE",)
SHARED_HOOKS = True
SKILL_NAMESPACE = True

EVENTS = {
    "SessionStart": "session-start",
    "SubagentStart": "subagent-start",
    "PostToolUse": "post-tool",
}
_SOURCES = {"resume": "resume", "fork": "resume", "compact": "compact"}


def config_folder() -> str:
    return paths.folder("CLAUDE_CONFIG_DIR", "~/.claude")


def skill_folders(project: str) -> list[str]:
    return [os.path.join(config_folder(), "skills"), os.path.join(project, ".claude", "skills")]


def signs(fields: dict[str, Any]) -> bool:
    return False  # other harnesses copy this shape


def parse(kind: str, fields: dict[str, Any]) -> Event:
    return Event(
        kind,
        session=text(fields, "session_id"),
        subagent=text(fields, "agent_id"),
        cwd=text(fields, "cwd"),
        source=_SOURCES.get(text(fields, "source"), "new"),
        attended=os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0",
    )


def render(event: Event, verdict: Verdict) -> str:
    answer: dict[str, object] = {}
    if verdict.context:
        name = next(name for name, kind in EVENTS.items() if kind == event.kind)
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": verdict.context}
    if verdict.notice:
        answer["systemMessage"] = verdict.notice
    return dumps(answer) if answer else ""
