"""The project files that Cursor CLI reads, from its documented contract."""

from builder_core.harness.surface import EVENTS, Guidance, Hooks, Mcp, Pages, Permissions, Surface
from builder_cursor import adapter

SURFACE = Surface(
    hooks=Hooks(
        file=".cursor/hooks.json",
        events={kind: name for name, kind in reversed(adapter.EVENTS.items()) if kind in EVENTS},
        blocks=("prompt", "pre-tool", "stop"),
        informs=("session-start", "post-tool"),
        matchers={
            "shell": "^Shell$",
            "edit": "^(Write|Delete)$",
            "read": "^Read$",
            "mcp": "^MCP:",
        },
        trust="Trust the workspace, and start a new session.",
        handler=(),
        header=(("version", 1),),
        borrowed=(".claude/settings.json",),
    ),
    mcp=Mcp(
        (".cursor/mcp.json",), ("mcpServers",), "${env:NAME}", root="${workspaceFolder}", sse=()
    ),
    guidance=Guidance(),
    skills=".cursor/skills",
    pages={
        "scoped_rules": Pages(
            ".cursor/rules",
            ".mdc",
            fixed=(("alwaysApply", "false"),),
            paths="globs",
            paths_style="bare",
            always=(("alwaysApply", "true"),),
        ),
        "subagents": Pages(
            ".cursor/agents", fields=("name", "description"), read_only=(("readonly", "true"),)
        ),
        "commands": Pages(".cursor/commands", fields=()),
    },
    # Only the CLI reads this file, and it has no ask.
    permissions=Permissions(
        (".cursor/cli.json",),
        "lists",
        "permissions",
        tools=(("Shell", "commands"), ("Read", "read"), ("Write", "edit")),
        is_written=False,
        names_programs=True,
    ),
    other_skills=(".agents/skills", ".claude/skills"),
)
