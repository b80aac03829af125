"""The payloads that events.js sends for pi, the answers that it reads, and the paths.

A payload is pi's own event, with `directory`, `session`, `mode`, `log` and `model`. A pi that
another pi started has `parent`, the id of the top-level session. A message is in `prompt`.
"""

from __future__ import annotations

import os

from builder_core.harness import defaults, dumps, paths, table, text
from builder_core.harness.events import Event, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "pi"
TITLE = "pi"
PROGRAMS: tuple[str, ...] = ("pi",)
MARKERS: tuple[str, ...] = ("PI_CODING_AGENT",)
SESSION_VARIABLE: str | None = "BUILDER_PI_SESSION"  # events.js sets it
DAEMON_FLAG: str | None = None
SHARED_HOOKS = False
SKILL_NAMESPACE = False
ASKS = False  # the dialog of pi 1.10 has Yes preselected, so a stray Enter would send
NOTIFY_TOOL: str | None = None

signs = defaults.signs  # events.js always gives the flag
confirm = defaults.confirm
finished = defaults.finished


def extend_path(folder: str) -> None:
    """events.js adds this folder to pi's PATH."""


def config_folder() -> str:
    return paths.folder("PI_CODING_AGENT_DIR", "~/.pi/agent")


def skill_folders(project: str) -> list[str]:
    local = [os.path.join(project, name) for name in (".pi", ".agents")]
    places = (config_folder(), os.path.expanduser("~/.agents"), *local)
    return [os.path.join(place, "skills") for place in places]


def parse(kind: str, fields: dict[str, Any]) -> Event:
    from builder_pi import tools  # a hook of another harness can load this file

    tool = tools.call(text(fields, "toolName"), table(fields, "input"))
    tool.id = text(fields, "toolCallId")
    if tool.kind == "mcp":  # the tool's name has "_" for each "-" in the server's
        tool.server = text(fields, "server") or tool.server
    if "content" in fields:
        tools.note_result(tool, fields)
    own, parent = text(fields, "session"), text(fields, "parent")
    return Event(
        kind,
        session=parent or own,
        subagent=own if parent else "",
        cwd=text(fields, "directory"),
        # Each prompt needs the start text, so a session that goes on gets it as after compaction.
        source="compact" if fields.get("continued") else "new",
        attended=fields.get("mode") not in ("print", "json"),
        prompt="" if fields.get("source") == "extension" else text(fields, "prompt"),
        transcript=text(fields, "log"),
        is_paused=fields.get("cut") is True,
        was_cut=fields.get("cut") is True,
        stop_was_blocked=fields.get("blocked") is True,
        model=text(fields, "model"),
        context_window=fields.get("window"),
        tool=tool,
    )


def render(event: Event, verdict: Verdict) -> str:
    if event.kind in ("session-start", "subagent-start"):
        return verdict.context
    answer = {
        "refuse": verdict.deny or verdict.hold,
        "question": verdict.question,
        "context": verdict.context,
        "notice": verdict.notice,
        "block": verdict.block,
    }
    return dumps({k: said for k, said in answer.items() if said}) if any(answer.values()) else ""
