"""How to run opencode with no account, against the scripted model."""

from __future__ import annotations

import json
from pathlib import Path

from builder_core.harness import wires
from builder_core.harness.runner import MCP_SERVER, MCP_TOOL, Action, Call, Mcp, Shell

NPM_PACKAGE = "opencode-ai@1.19.5"
LATER_MAJORS = ("2",)
WIRE: wires.Wire = wires.Chat()
SANDBOXED = False


def prepare(home: Path, project: Path, url: str, mcp: list[str]) -> dict[str, str]:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"m": {"limit": {"context": 100_000, "output": 4000}}},
    }
    config = {
        "model": "scripted/m",
        "enabled_providers": ["scripted"],
        "mcp": {MCP_SERVER: {"type": "local", "command": mcp}},
    }
    catalog = home / "no-models.json"  # the built-in one costs half of each run
    catalog.write_text("{}", "utf-8")
    return {
        "OPENCODE_MODELS_PATH": str(catalog),
        "OPENCODE_CONFIG_CONTENT": json.dumps({**config, "provider": {"scripted": provider}}),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",  # else each start waits 70 s for a package
    }


def arguments(prompt: str, *, resume: bool) -> list[str]:
    return ["run", *(["--continue"] if resume else ["--title", "verify"]), prompt]


def compaction() -> tuple[str | None, int]:
    return None, 99_000


def calls(action: Action) -> list[Call]:
    if isinstance(action, Mcp):
        return [Call(f"{MCP_SERVER}_{MCP_TOOL}", action.arguments)]
    if isinstance(action, Shell):
        return [Call("bash", {"command": action.command})]
    brief = {"description": "helper", "prompt": action.prompt, "subagent_type": "general"}
    return [Call("task", brief)]


def skill_line(name: str) -> str:
    return f"<name>{name}</name>"
