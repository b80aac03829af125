"""How to run Codex CLI with no account, against the scripted model."""

from __future__ import annotations

from pathlib import Path

from builder_core.harness import wires
from builder_core.harness.runner import MCP_SERVER, MCP_TOOL, Action, Call, Mcp, Shell

NPM_PACKAGE = "@openai/codex@0.177.3"
WIRE: wires.Wire = wires.Responses()
SANDBOXED = True


def prepare(home: Path, project: Path, url: str, mcp: list[str]) -> dict[str, str]:
    import tomli_w  # `doctor` reads this module's version also where no dependency is installed

    provider = {"name": "scripted", "base_url": f"{url}/v1", "wire_api": "responses"}
    config = {
        "model": "gpt-5.5",  # the one bundled model that calls tools directly
        "model_provider": "scripted",
        "model_providers": {"scripted": {**provider, "env_key": "SCRIPTED_KEY"}},
        "mcp_servers": {
            MCP_SERVER: {
                "command": mcp[0],
                "args": mcp[1:],
                "default_tools_approval_mode": "approve",
                "required": True,
            }
        },
        "analytics": {"enabled": False},  # offline, it adds 5 s to each run
        "projects": {str(project): {"trust_level": "trusted"}},  # gives the default sandbox
    }
    (home / ".codex").mkdir()
    (home / ".codex" / "config.toml").write_text(tomli_w.dumps(config), "utf-8")
    return {"CODEX_HOME": str(home / ".codex"), "SCRIPTED_KEY": "dummy"}


def arguments(prompt: str, *, resume: bool) -> list[str]:
    # The flag stands in for the trust step, for this one run in the throwaway home.
    again = ["resume", "--last"] if resume else []
    return ["exec", "--dangerously-bypass-hook-trust", *again, prompt]


def compaction() -> tuple[str | None, int]:
    return None, 900_000


def calls(action: Action) -> list[Call]:
    if isinstance(action, Mcp):
        return [Call(MCP_TOOL, action.arguments, namespace=f"mcp__{MCP_SERVER}")]
    if isinstance(action, Shell):
        return [Call("exec_command", {"cmd": action.command, "yield_time_ms": 30_000})]
    wait = {"targets": ["{taken}"], "timeout_ms": 120_000}
    return [
        Call("spawn_agent", {"message": action.prompt}, "multi_agent_v1"),
        # `codex exec` interrupts a subagent that still runs when the parent's turn ends.
        Call("wait_agent", wait, "multi_agent_v1", takes=r'"agent_id":"([\w-]+)"'),
    ]


def skill_line(name: str) -> str:
    return f"- builder:{name}:"
