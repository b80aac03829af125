"""What a hook script that was written for Codex CLI reads."""

from __future__ import annotations

from typing import Any

from builder_core.harness import scripts
from builder_core.harness.events import Event

MORE_EVENTS: dict[str, str] = {}
ROOT_VARIABLES: tuple[str, ...] = ()
IDLE_OPTIONS: tuple[str, ...] = ("statusMessage", "additionalContextLimit", "commandWindows")
PLAIN_TEXT: tuple[str, ...] = ("session-start", "prompt")
SECONDS = 600
FAILURE_DENIES = False


def _patch(event: Event) -> str:
    lines = ["*** Begin Patch"]
    for edit in scripts.edits(event):
        lines.append(f"*** {'Add' if edit.is_whole else 'Update'} File: {edit.path}")
        lines += [] if edit.is_whole else ["@@", *(f"-{line}" for line in edit.old.splitlines())]
        lines += [f"+{line}" for line in edit.new.splitlines()]
    return "\n".join([*lines, "*** End Patch\n"])


def payloads(event: Event, on: str, matcher: str, root: str) -> list[dict[str, Any]]:
    fields, tool = {**scripts.common_fields(event, on), "model": event.model}, event.tool
    if not event.kind.endswith("-tool"):
        return [fields] if "source" not in fields or scripts.fits(matcher, fields["source"]) else []
    names, given = [tool.name], tool.arguments
    if tool.kind == "shell":
        names, given = ["Bash"], {"command": tool.command}
    elif tool.kind == "edit":
        names, given = ["apply_patch", "Edit", "Write"], {"command": tool.patch or _patch(event)}
    elif tool.kind == "mcp":
        names = [f"mcp__{tool.server}__{tool.name}"]
    fields.update(tool_name=names[0], tool_input=given, tool_use_id=tool.id)
    if event.kind == "post-tool":
        fields["tool_response"] = tool.output
    return [fields] if scripts.fits(matcher, *names) else []
