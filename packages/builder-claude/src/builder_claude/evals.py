"""Claude Code in an eval. Its flags deny tools and programs."""

from __future__ import annotations

from builder_core.harness.headless import NO_SANDBOX, Task
from builder_core.harness.reviewer import Launch

CREDENTIALS: tuple[str, ...] = ("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN")
WEAKER_LIMITS: tuple[str, ...] = NO_SANDBOX

_TOOLS = {
    "read": "Read,Grep,Glob,Skill",
    "edit": "Edit,Write",
    "shell": "Bash",
    "subagent": "Agent",
}


def launch(task: Task) -> Launch:
    tools = ",".join(_TOOLS[tool] for tool in task.tools)
    denied = ",".join(f"Bash({program}:*)" for program in task.denied_programs)
    arguments = [
        "--print",
        "--strict-mcp-config",
        "--permission-mode=dontAsk",
        f"--tools={tools}",
        f"--allowedTools={tools}",
        *([f"--disallowedTools={denied}"] if denied else []),
        *([f"--model={task.model}"] if task.model else []),
    ]
    return Launch(arguments, {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"})
