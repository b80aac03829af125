"""The project files that Cursor CLI reads, from its documented contract."""

from builder_core.harness.surface import EVENTS, Guidance, Hooks, Mcp, Surface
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
    ),
    mcp=Mcp((".cursor/mcp.json",), ("mcpServers",), "${env:NAME}"),
    guidance=Guidance(),
    skills=".cursor/skills",
)
