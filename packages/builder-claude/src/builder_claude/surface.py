"""The project files that Claude Code reads."""

from builder_claude import adapter
from builder_core.basics.surface import EVENTS, Guidance, Hooks, Mcp, Surface

SURFACE = Surface(
    hooks=Hooks(
        file=".claude/settings.json",
        events={kind: name for name, kind in reversed(adapter.EVENTS.items()) if kind in EVENTS},
        blocks=("prompt", "pre-tool", "stop"),
        informs=("session-start", "prompt", "pre-tool", "post-tool"),
        matchers={
            "shell": "Bash|Monitor|PowerShell",
            "edit": "Write|Edit|MultiEdit|NotebookEdit",
            "mcp": "mcp__.*",
        },
        trust="Start it at the repository's root. Trust the folder, and approve its MCP servers.",
        grouped=EVENTS,
        folder_variable="CLAUDE_PROJECT_DIR",
    ),
    mcp=Mcp((".mcp.json",), ("mcpServers",), "${NAME}", http=(("type", "http"),)),
    guidance=Guidance(file="CLAUDE.md", bridge="@AGENTS.md", personal="CLAUDE.local.md"),
    skills=".claude/skills",
)
