"""Codex CLI in an eval, in its own sandbox."""

from __future__ import annotations

from builder_core.harness.headless import Task
from builder_core.harness.reviewer import Launch

CREDENTIALS: tuple[str, ...] = ("CODEX_API_KEY",)
WEAKER_LIMITS: tuple[str, ...] = (
    "A denied program has only a PATH shim, so its full path still runs.",
    "The shell is also the tool that reads, so it is denied only if both are.",
)

#: Each of these acts outside the sandbox.
_OUTSIDE = ("apps", "browser_use", "computer_use", "image_generation", "tool_suggest")


def launch(task: Task) -> Launch:
    off = [
        *_OUTSIDE,
        *([] if "subagent" in task.tools else ["multi_agent", "multi_agent_v2"]),
        *([] if {"shell", "read"}.intersection(task.tools) else ["shell_tool"]),
    ]
    # Nobody can approve a commit outside the sandbox, so the sandbox includes git's folders.
    # A linked worktree's stays read-only unless it is named too.
    folders = dict.fromkeys([task.git_folder, task.index_folder])
    writing = ["--sandbox=workspace-write", *(f"--add-dir={folder}" for folder in folders)]
    arguments = [
        "exec",
        "--dangerously-bypass-hook-trust",  # it stands in for the trust step, in a throwaway home
        *(writing if "edit" in task.tools else ["--sandbox=read-only"]),
        *(f"--config=features.{name}=false" for name in off),
        '--config=web_search="disabled"',
        "--config=analytics.enabled=false",
        *([f"--model={task.model}"] if task.model else []),
        "-",
    ]
    return Launch(arguments, {})
