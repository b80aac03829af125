"""How to run Claude Code with no account, against the scripted model."""

from __future__ import annotations

import json
from pathlib import Path

from builder_core.harness import wires
from builder_core.harness.runner import MCP_SERVER, MCP_TOOL, Action, Call, Mcp, Shell

NPM_PACKAGE = "@anthropic-ai/claude-code@2.1.358"
WIRE: wires.Wire = wires.Messages()
SANDBOXED = False


def prepare(home: Path, project: Path, url: str, mcp: list[str]) -> dict[str, str]:
    state = {
        "mcpServers": {MCP_SERVER: {"command": mcp[0], "args": mcp[1:]}},
        # These skip the first-run screens of an interactive session.
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"]},
        "projects": {str(project): {"hasTrustDialogAccepted": True}},
    }
    (home / ".claude").mkdir()
    (home / ".claude" / ".claude.json").write_text(json.dumps(state), "utf-8")
    return {
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def arguments(prompt: str, *, resume: bool) -> list[str]:
    return [
        "-p",
        prompt,
        "--allowedTools",
        f"Bash,mcp__{MCP_SERVER}",
        *(["--continue"] if resume else []),
    ]


def compaction() -> tuple[str | None, int]:
    return "/compact", 0


def calls(action: Action) -> list[Call]:
    if isinstance(action, Mcp):
        return [Call(f"mcp__{MCP_SERVER}__{MCP_TOOL}", action.arguments)]
    if isinstance(action, Shell):
        return [Call("Bash", {"command": action.command})]
    brief = {"description": "helper", "prompt": action.prompt, "subagent_type": "general-purpose"}
    return [Call("Agent", brief)]


def skill_line(name: str) -> str:
    return f"- builder:{name}"
