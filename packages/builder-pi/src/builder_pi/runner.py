"""How to run pi with no account, against the scripted model."""

from __future__ import annotations

import json
from pathlib import Path

from builder_core.harness import shell_word, wires
from builder_core.harness.runner import MCP_SERVER, MCP_TOOL, Action, Call, Mcp, Shell

NPM_PACKAGE = "@earendil-works/pi-coding-agent@1.10.0"
MINIMUM_NODE = (22, 19)
WIRE: wires.Wire = wires.Chat()
SANDBOXED = False
SLOW_START = True


def prepare(home: Path, project: Path, url: str, mcp: list[str]) -> dict[str, str]:
    models = [{"id": "m", "contextWindow": 100_000}]
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy"}
    configs = {
        "models": {"providers": {"scripted": {**provider, "models": models}}},
        "mcp": {"mcpServers": {MCP_SERVER: {"command": mcp[0], "args": mcp[1:]}}},
        "settings": {
            "defaultProvider": "scripted",
            "defaultModel": "m",
            "compaction": {"keepRecentTokens": 1},
        },
    }
    folder = home / ".pi/agent"
    folder.mkdir(parents=True, exist_ok=True)
    for name, config in configs.items():
        (folder / f"{name}.json").write_text(json.dumps(config), "utf-8")
    return {"PI_OFFLINE": "1"}


def arguments(prompt: str, *, resume: bool) -> list[str]:
    return ["--approve", *(["--continue"] if resume else []), "--print", prompt]


def compaction() -> tuple[str | None, int]:
    return None, 99_000


def calls(action: Action) -> list[Call]:
    if isinstance(action, Mcp):  # by default, only a script reaches an MCP tool
        code = f"return await tools.mcp__{MCP_SERVER}__{MCP_TOOL}({json.dumps(action.arguments)})"
        return [Call("codemode", {"code": code})]
    if isinstance(action, Shell):
        return [Call("bash", {"command": action.command})]
    return [Call("bash", {"command": f"pi -p {shell_word(action.prompt)} </dev/null"})]


def skill_line(name: str) -> str:
    return f"<name>{name}</name>"
