"""How to run opencode 2 with no account, where that differs from opencode 1."""

from __future__ import annotations

import json

from builder_core.harness import wires
from builder_core.harness.runner import MCP_SERVER, MCP_TOOL, Action, Call, Mcp, Shell
from builder_opencode import runner

NPM_PACKAGE = "@opencode/cli@2.2.5"
SANDBOXED = False
SUMMARY_HEADING = "## Objective\n"


class _Chat(wires.Chat):
    def is_turn(self, body: wires.Body) -> bool:
        """The request for a summary offers tools too. It ends with the summary's template."""
        template = json.dumps(SUMMARY_HEADING + "- [").strip('"')
        return super().is_turn(body) and template not in json.dumps(self.messages(body)[-1:])


WIRE: wires.Wire = _Chat()

prepare = runner.prepare
compaction = runner.compaction
skill_line = runner.skill_line


def arguments(prompt: str, *, resume: bool) -> list[str]:
    """Without --standalone, a run starts a service that outlives it."""
    command, *rest = runner.arguments(prompt, resume=resume)
    return [command, "--standalone", *rest]


def calls(action: Action) -> list[Call]:
    if isinstance(action, Mcp):
        code = f"return await tools.{MCP_SERVER}.{MCP_TOOL}({json.dumps(action.arguments)})"
        return [Call("execute", {"code": code})]
    if isinstance(action, Shell):
        return [Call("shell", {"command": action.command})]
    brief = {"description": "helper", "prompt": action.prompt, "agent": "general"}
    return [Call("subagent", brief)]
