"""Copilot CLI in an eval. Its flags deny tools and programs."""

from __future__ import annotations

from builder_core.harness.headless import NO_SANDBOX, Task
from builder_core.harness.reviewer import Launch

#: Copilot also reads GH_TOKEN, but that one is usually set for other work, and can push.
CREDENTIALS: tuple[str, ...] = ("COPILOT_GITHUB_TOKEN",)
WEAKER_LIMITS: tuple[str, ...] = (*NO_SANDBOX, "A denied program still runs by its full path.")

#: Some models get `rg` and `apply_patch` in place of the tools before them.
_TOOLS = {
    "read": "view,glob,skill,grep,rg",
    "edit": "create,edit,apply_patch",
    "shell": "bash,read_bash,stop_bash,list_bash",
    "subagent": "task,read_agent,write_agent,list_agents",
}


def launch(task: Task) -> Launch:
    arguments = [
        "--allow-all",  # it skips the prompts. The two limits below still hold
        f"--available-tools={','.join(_TOOLS[tool] for tool in task.tools) or 'none'}",
        *(f"--deny-tool=shell({program}:*)" for program in task.denied_programs),
        "--disable-builtin-mcps",
        "--no-remote-export",
        "--no-auto-update",
        f"--secret-env-vars={','.join(CREDENTIALS)}",
        *([f"--model={task.model}"] if task.model else []),
    ]
    return Launch(arguments, {})
