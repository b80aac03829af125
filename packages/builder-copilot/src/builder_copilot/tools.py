"""Copilot's tool calls. Hooks give Claude Code's names, logs give its own, and VS Code has more."""

from __future__ import annotations

import os

from builder_core.harness import BuilderError, repository, table, text
from builder_core.harness.events import Tool, patch_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EDITS = (
    *("Write", "Edit", "create", "edit", "apply_patch", "str_replace_editor"),
    *("create_file", "replace_string_in_file", "multi_replace_string_in_file"),
    *("insert_edit_into_file", "edit_notebook_file"),
)
_READS = ("Read", "view", "read_file")
_SENDERS = ("create_pull_request",)
_LAST_LINES = ("<command ", "<detached command ", "<shellId: ")
_BUILT_IN_SERVERS = ("github-mcp-server",)


def _edited(given: object) -> list[str]:
    """A patch comes as bare text, in place of an object."""
    if not isinstance(given, dict):
        return patch_paths(given) if isinstance(given, str) else []
    more = given.get("replacements")
    parts = [p for p in (given, *(more if isinstance(more, list) else ())) if isinstance(p, dict)]
    named = (text(part, "path") or text(part, "filePath") for part in parts)
    return [*filter(None, named), *patch_paths(text(given, "input"))]


def call(name: str, given: object) -> Tool:
    arguments = given if isinstance(given, dict) else {}
    tool = Tool("other", name, arguments=arguments)
    # The CLI's MCP tools are SERVER-TOOL, and none of its own has a hyphen.
    if "-" in name or name.startswith("mcp_"):
        tool.kind, tool.name = "mcp", name if "-" in name else name.removeprefix("mcp_")
    elif name in _SENDERS:
        tool.set_sends("copilot")
    elif name in _READS or (name in _EDITS and arguments.get("command") == "view"):
        tool.reads = text(arguments, "path") or text(arguments, "filePath")
    elif name in _EDITS:
        tool.kind, tool.paths = "edit", _edited(given)
        tool.patch = given if isinstance(given, str) else text(arguments, "input")
        tool.old = text(arguments, "old_str") or text(arguments, "oldString")
        new = ("new_str", "file_text", "newString", "content")
        tool.new = "".join(text(arguments, key) for key in new)
    elif name in ("AskUserQuestion", "ask_user", "exit_plan_mode"):
        tool.asks = "dialog"
    elif text(arguments, "command"):
        tool.kind, tool.command = "shell", text(arguments, "command")
    return tool


def split_exit(output: str) -> tuple[str, bool | None]:
    """A shell's output without Copilot's last line, and whether that line says exit 0."""
    before, _, last = output.rpartition("\n")
    _, found, code = last.rpartition(" with exit code ")
    return (before, code == "0>") if found and last.startswith("<") else (output, None)


def shell_id(output: str) -> str:
    """The shell that Copilot's last line names."""
    last = output.rpartition("\n")[2]
    if not (last.startswith(_LAST_LINES) and last.endswith(">")):
        return ""
    named = last.partition("shellId: ")[2] or last.partition(" id: ")[2]
    return named[:-1].partition(" ")[0]


def note_result(tool: Tool, output: str) -> None:
    """A command that fails is a success too, and only the last line has its exit code."""
    before, _, last = output.rpartition("\n")
    code = last.rpartition(" with exit code ")[2].removesuffix(">")
    tool.output, tool.passed = split_exit(output)
    tool.job = ""
    if tool.passed is not None and code.removeprefix("-").isdecimal():
        tool.set_exit(int(code[:9]))
    elif tool.passed is None and shell_id(output):
        tool.output, tool.was_cut = before, last.endswith(" stopped>")
        tool.job = "" if tool.was_cut else shell_id(output)
    if output.startswith("Output too large"):
        path = output.partition("\n")[0].partition(" Saved to: ")[2]
        tool.saved_output = path if "-copilot-tool-output-" in os.path.basename(path) else ""


def _server(name: str, config: str, cwd: str) -> str:
    """Both parts of a name can hold a hyphen, so only the config shows where it splits."""
    from builder_core.harness import jsonc

    root, servers = repository.project_root(cwd), list(_BUILT_IN_SERVERS)
    shared = (os.path.join(root, file) for file in (".mcp.json", ".github/mcp.json"))
    for path in (os.path.join(config, "mcp-config.json"), *shared):
        try:
            servers += table(jsonc.read(path), "mcpServers")
        except (BuilderError, OSError):  # Copilot has no server from that file either
            continue
    fitting = (server for server in servers if name.startswith(f"{server}-"))
    return max(fitting, key=len, default=name.partition("-")[0])


def from_payload(fields: dict[str, Any], config: str, cwd: str) -> Tool:
    tool = call(text(fields, "tool_name"), fields.get("tool_input"))
    if "-" in tool.name:
        tool.server = tool.name.partition("-")[0]
        if tool.name.count("-") > 1:
            tool.server = _server(tool.name, config, cwd)
        tool.name = tool.name[len(tool.server) + 1 :]
    result = text(table(fields, "tool_result"), "text_result_for_llm")
    tool.output = result or text(fields, "tool_response") or text(fields, "error")
    if fields.get("hook_event_name") == "PostToolUseFailure":
        tool.passed, tool.was_cut = False, tool.kind == "shell"  # the command did not run
    elif tool.kind == "shell":
        note_result(tool, tool.output)
    return tool
