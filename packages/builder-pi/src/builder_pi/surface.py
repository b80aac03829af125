"""The project files that pi reads."""

from builder_core.harness.surface import Guidance, Hooks, Mcp, Pages, Surface

SURFACE = Surface(
    hooks=Hooks(
        file=".pi/extensions/builder-team.js",
        events={
            "session-start": "before_agent_start",
            "prompt": "input",
            "pre-tool": "tool_call",
            "post-tool": "tool_result",
            "stop": "agent_before_settle",
        },
        blocks=("prompt", "pre-tool", "stop"),
        informs=("session-start", "prompt", "post-tool"),
        matchers={},
        trust="Start pi at the repository's root, and trust the project. `pi -p` needs --approve.",
        template="team.js",
    ),
    mcp=Mcp((".pi/mcp.json",), ("mcpServers",), "${NAME}"),
    guidance=Guidance(fallback="CLAUDE.md"),
    skills=".agents/skills",
    pages={"commands": Pages(".pi/prompts")},
)
