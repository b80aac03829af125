"""What a hook script that was written for Copilot CLI reads. The event's case picks the payload."""

from __future__ import annotations

import time
from typing import Any

from builder_core.harness import scripts
from builder_core.harness.events import Event

MORE_EVENTS = {
    "sessionStart": "session-start",
    "userPromptSubmitted": "prompt",
    "preToolUse": "pre-tool",
    "postToolUse": "post-tool",
    "agentStop": "stop",
}
ROOT_VARIABLES: tuple[str, ...] = ("COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR")
IDLE_OPTIONS: tuple[str, ...] = ("comment", "description", "powershell", "windows")
PLAIN_TEXT: tuple[str, ...] = ()
SECONDS = 30
FAILURE_DENIES = True


def _edit(edit: scripts.Edit) -> tuple[str, str, dict[str, Any]]:
    if edit.is_whole:
        return "create", "Write", {"path": edit.path, "file_text": edit.new}
    return "edit", "Edit", {"path": edit.path, "old_str": edit.old, "new_str": edit.new}


def _calls(event: Event) -> list[tuple[str, str, dict[str, Any]]]:
    """Each with its name in a camelCase event, and in a PascalCase one."""
    tool = event.tool
    if tool.kind == "shell":
        return [("bash", "Bash", {"command": tool.command})]
    if tool.kind == "edit":
        return [_edit(edit) for edit in scripts.edits(event)]
    if tool.reads:
        return [("view", "Read", {"path": scripts.absolute(event, tool.reads)})]
    name = f"{tool.server}-{tool.name}" if tool.kind == "mcp" else tool.name
    return [(name, name, tool.arguments)]


def _camel(value: Any) -> Any:
    """The tool's arguments and `stop_hook_active` keep their keys."""
    renamed = {
        "session_id": "sessionId",
        "transcript_path": "transcriptPath",
        "tool_name": "toolName",
        "tool_input": "toolArgs",
    }
    fields = {renamed.get(key, key): inner for key, inner in value.items()}
    if result := fields.pop("tool_result", None):
        said = result["text_result_for_llm"]
        fields["toolResult"] = {"resultType": "success", "textResultForLlm": said}
    del fields["hook_event_name"]
    return {**fields, "timestamp": int(time.time() * 1000)}


def payloads(event: Event, on: str, matcher: str, root: str) -> list[dict[str, Any]]:
    fields, is_camel = scripts.common_fields(event, on), on in MORE_EVENTS
    fields["timestamp"] = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime())
    if event.kind == "session-start":
        fields["source"] = "new" if event.source == "new" else "resume"
    if event.kind == "post-tool":
        fields["tool_result"] = {"result_type": "success", "text_result_for_llm": event.tool.output}
    found = [fields]
    if event.kind.endswith("-tool"):
        found = [
            {**fields, "tool_name": own if is_camel else pascal, "tool_input": given}
            for own, pascal, given in _calls(event)
            if matcher in ("", "*") or scripts.fits(f"^({matcher})$", own, pascal)
        ]
    return [_camel(one) for one in found] if is_camel else found
