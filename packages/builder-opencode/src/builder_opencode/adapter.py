"""The payloads that plugin.js sends for opencode, the answers that it reads, and the paths.

A payload has `directory`, `session` (opencode's record of it) and `top` (the top-level session's
id). `mcp` lists the names of the MCP servers. `input` and `output` are the arguments of
opencode's own hook, unchanged. At a stop, `cut` means that the turn ended early. plugin_2.js
gives the events of opencode 2 the same shape, and sets `unattended` if no terminal is open.
"""

from __future__ import annotations

import os

from builder_core.harness import defaults, dumps, paths, table, text
from builder_core.harness.events import Event, Tool, Verdict, patch_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "opencode"
TITLE = "opencode"
PROGRAMS: tuple[str, ...] = ("opencode",)
MARKERS: tuple[str, ...] = ("OPENCODE",)
SESSION_VARIABLE: str | None = "BUILDER_OPENCODE_SESSION"  # plugin.js sets it
DAEMON_FLAG: str | None = None
SHARED_HOOKS = False
SKILL_NAMESPACE = False
ASKS = False
NOTIFY_TOOL: str | None = None

#: `opencode run` gives its sessions this rule.
_NO_QUESTIONS = {"permission": "question", "pattern": "*", "action": "deny"}
#: The other tools of opencode 1 and 2. In opencode 2, more have names that start with `opencode_`.
_BUILT_IN = (
    "read", "glob", "grep", "list", "lsp", "skill", "task", "subagent", "todowrite", "todoread",
    "webfetch", "websearch", "codesearch", "batch", "invalid", "plan_enter", "plan_exit",
    "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource",
)  # fmt: skip
_SENDERS = ("opencode_artifact_create", "opencode_artifact_update", "opencode_artifact_delete")

signs = defaults.signs  # plugin.js always gives the flag
confirm = defaults.confirm
finished = defaults.finished


def extend_path(folder: str) -> None:
    """plugin.js adds this folder to the PATH of each command."""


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


def _server(name: str, servers: object) -> str:
    """An MCP tool's name is SERVER_TOOL with no other mark, so only the config shows the split."""
    listed = [s for s in servers if isinstance(s, str)] if isinstance(servers, list) else []
    plain = ("".join(c if c.isalnum() or c in "_-" else "_" for c in s) for s in listed)
    return max((server for server in plain if name.startswith(server + "_")), key=len, default="")


def _tool(fields: dict[str, Any]) -> Tool:
    call, result = table(fields, "input"), table(fields, "output")
    name, arguments = text(call, "tool"), table(call, "args") or table(result, "args")
    tool = Tool("other", name, id=text(call, "callID"), arguments=arguments)
    server = _server(name, fields.get("mcp"))
    if name in ("apply_patch", "patch"):
        tool.patch = text(arguments, "patchText")
        tool.kind, tool.paths = "edit", patch_paths(tool.patch)
    elif name in ("write", "edit"):
        tool.kind, tool.paths = "edit", [text(arguments, "filePath") or text(arguments, "path")]
        tool.old = text(arguments, "oldString")
        tool.new = text(arguments, "newString") or text(arguments, "content")
    elif name == "read":
        tool.reads = text(arguments, "filePath") or text(arguments, "path")
    elif name == "question":
        tool.asks = "dialog"
    elif name == "execute":
        tool.set_code(text(arguments, "code"))
    elif name in _SENDERS:
        tool.name = name.partition("_")[2]
        tool.set_sends(NAME)
    elif server:
        tool.kind, tool.server, tool.name = "mcp", server, name[len(server) + 1 :]
    elif not name or name in _BUILT_IN or name.startswith("opencode_"):
        pass
    elif name in ("bash", "shell") or text(arguments, "command"):
        tool.kind, tool.cwd = "shell", text(arguments, "workdir")
        tool.command = text(arguments, "command")
    else:  # a plugin's or an editor's. Its first word can be the verb, so the name stays whole
        tool.kind, tool.server = "mcp", name.partition("_")[0]
    tool.output = text(result, "output")
    code = table(result, "metadata").get("exit")
    if isinstance(code, int):
        tool.set_exit(code)
    elif tool.kind == "shell":  # after a timeout or an abort, the code is null
        tool.was_cut = "exit" in table(result, "metadata")
    return tool


def _typed(fields: dict[str, Any]) -> str:
    """A plugin's own text is marked as synthetic."""
    parts = table(fields, "output").get("parts")
    listed = [part for part in parts if isinstance(part, dict)] if isinstance(parts, list) else []
    return "\n".join(text(part, "text") for part in listed if not part.get("synthetic"))


def parse(kind: str, fields: dict[str, Any]) -> Event:
    session = table(fields, "session")
    own = text(session, "id") or text(table(fields, "input"), "sessionID")
    rules = session.get("permission")
    is_headless = isinstance(rules, list) and _NO_QUESTIONS in rules
    model = table(table(table(fields, "output"), "message"), "model")
    return Event(
        kind,
        session=text(fields, "top") or own,
        subagent=own if session.get("parentID") else "",
        cwd=text(fields, "directory"),
        # opencode stores no start text, so a session that goes on needs it as after compaction.
        source="compact" if fields.get("continued") else "new",
        attended=not (is_headless or fields.get("unattended")),
        prompt=_typed(fields),
        is_paused=fields.get("cut") is True,
        was_cut=fields.get("cut") is True,
        model=text(model, "modelID"),
        tool=_tool(fields),
    )


def render(event: Event, verdict: Verdict) -> str:
    if event.kind in ("session-start", "subagent-start"):
        return verdict.context
    answer = {
        "refuse": verdict.deny or verdict.hold,
        "context": verdict.context,
        "notice": verdict.notice,
        "block": verdict.block,
    }
    if answer["refuse"]:  # a key on each answer would make the scripts that teams commit stale
        answer["question"] = verdict.question or verdict.deny
    return dumps(answer) if any(answer.values()) else ""
