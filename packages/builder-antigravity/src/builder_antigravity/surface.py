"""The project files that Antigravity reads, from public descriptions."""

from builder_antigravity import adapter
from builder_core.harness.surface import Guidance, Hooks, Mcp, Surface

SURFACE = Surface(
    hooks=Hooks(
        file=".agents/hooks.json",
        # It has no prompt event, and PostToolUse is not known to name its tool.
        events={"session-start": "SessionStart", "pre-tool": "PreToolUse", "stop": "Stop"},
        # Stop does not say that a hook has blocked it already, so a block could loop.
        blocks=("pre-tool",),
        informs=(),  # SessionStart is not documented, and does not fire in each mode
        matchers={
            "shell": adapter.SHELL,
            "edit": "|".join(adapter.EDITS),
            "read": "view_file",
            "mcp": "call_mcp_tool",
        },
        trust="Start a new conversation, and try one hook: builder has never run there.",
        key=("builder",),  # each top-level key names one group of hooks
        grouped=("pre-tool",),
        denies_on_failure=True,
    ),
    mcp=Mcp((".agents/mcp_config.json",), ("mcpServers",), "", url="serverUrl"),
    guidance=Guidance(),
    skills=".agents/skills",
    experimental="Its files follow public descriptions, and have never run on Antigravity.",
)
