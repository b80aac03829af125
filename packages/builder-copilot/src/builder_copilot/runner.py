"""How to run Copilot CLI with no account, against the scripted model."""

from __future__ import annotations

import json
from pathlib import Path

from builder_core.harness import wires
from builder_core.harness.runner import MCP_SERVER, MCP_TOOL, Action, Call, Mcp, Shell


class _Chat(wires.Chat):
    def is_turn(self, request: wires.Body) -> bool:
        """A request for a summary lists the tools too."""
        last = str(self.messages(request)[-1:])
        return super().is_turn(request) and "The history is being compacted" not in last


NPM_PACKAGE = "@github/copilot@1.0.102"
WIRE: wires.Wire = _Chat()
SANDBOXED = False
SLOW_START = True


def prepare(home: Path, project: Path, url: str, mcp: list[str]) -> dict[str, str]:
    config = home / ".copilot"
    config.mkdir()
    servers = {"mcpServers": {MCP_SERVER: {"command": mcp[0], "args": mcp[1:]}}}
    (config / "mcp-config.json").write_text(json.dumps(servers), "utf-8")
    (config / "config.json").write_text(json.dumps({"trustedFolders": [str(project)]}), "utf-8")
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_MODEL": "scripted",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
    }


def arguments(prompt: str, *, resume: bool) -> list[str]:
    return ["-p", prompt, "--allow-all", *(["--continue"] if resume else [])]


def compaction() -> tuple[str | None, int]:
    return None, 127_000  # with -p, /compact waits for a minute


def calls(action: Action) -> list[Call]:
    if isinstance(action, Mcp):
        return [Call(f"{MCP_SERVER}-{MCP_TOOL}", action.arguments)]
    if isinstance(action, Shell):
        return [Call("bash", {"command": action.command, "description": "a step"})]
    helper = {"name": "helper", "description": "helper", "agent_type": "general-purpose"}
    return [Call("task", {**helper, "prompt": action.prompt})]


def skill_line(name: str) -> str:
    return f"<name>{name}</name>"
