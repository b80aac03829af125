"""How to run Claude Code with no account, against the scripted model."""

from __future__ import annotations

from pathlib import Path

from builder_core.tooling.verify import wires
from builder_core.tooling.verify.script import Action, Call, Shell

NPM_PACKAGE = "@anthropic-ai/claude-code@2.1.358"
WIRE: wires.Wire = wires.Messages()
SANDBOXED = False


def prepare(home: Path, project: Path, url: str) -> dict[str, str]:
    return {
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def arguments(prompt: str, *, resume: bool) -> list[str]:
    return ["-p", prompt, "--allowedTools", "Bash", *(["--continue"] if resume else [])]


def compaction() -> tuple[str | None, int]:
    return "/compact", 0


def calls(action: Action) -> list[Call]:
    if isinstance(action, Shell):
        return [Call("Bash", {"command": action.command})]
    brief = {"description": "helper", "prompt": action.prompt, "subagent_type": "general-purpose"}
    return [Call("Agent", brief)]


def skill_line(name: str) -> str:
    return f"- builder:{name}"
