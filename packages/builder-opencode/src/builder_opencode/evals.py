"""opencode in an eval. Its permissions deny tools and programs."""

from __future__ import annotations

import json

from builder_core.harness.headless import NO_SANDBOX, Task
from builder_core.harness.reviewer import Launch
from builder_opencode.reviewer import is_v1

CREDENTIALS: tuple[str, ...] = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY")
WEAKER_LIMITS: tuple[str, ...] = NO_SANDBOX

_CONFIG = "OPENCODE_CONFIG_CONTENT"
_PERMISSIONS = {
    "read": ("read", "grep", "glob", "list", "skill"),
    "edit": ("edit",),
    "shell": ("bash",),
    "subagent": ("task",),
}


def launch(task: Task) -> Launch:
    # The last rule that matches wins. None can be "ask", which ends a headless run.
    permission: dict[str, object] = {"*": "deny", "external_directory": "allow"}
    permission.update((name, "allow") for tool in task.tools for name in _PERMISSIONS[tool])
    if "shell" in task.tools:
        denied = (f"{folder}{name} *" for name in task.denied_programs for folder in ("", "/*/"))
        permission["bash"] = {"*": "allow", **dict.fromkeys(denied, "deny")}
    config = {**json.loads(task.env.get(_CONFIG, "{}")), "permission": permission}
    config.update(share="disabled", autoupdate=False, lsp=False)
    model = [f"--model={task.model}"] if task.model else []
    alone = [] if is_v1("opencode", task.env) else ["--standalone"]
    return Launch(["run", *alone, "--title=work", *model], {_CONFIG: json.dumps(config)})
