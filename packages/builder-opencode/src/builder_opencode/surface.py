"""The project files that opencode reads."""

from builder_core.harness.surface import Guidance, Hooks, Mcp, Pages, Permissions, Surface

_MCP = Mcp(
    ("opencode.json", "opencode.jsonc"),
    ("mcp",),
    "{env:NAME}",
    stdio=(("type", "local"),),
    http=(("type", "remote"),),
    # opencode 1.19 falls back to SSE. opencode 2.2 shows that server as failed.
    sse=(("type", "remote"),),
    args="",
    env="environment",
    # opencode adds this to a file that lacks it.
    header=(("$schema", "https://opencode.ai/config.json"),),
)
SURFACE = Surface(
    hooks=Hooks(
        file=".opencode/plugins/builder-team.js",
        events={
            "session-start": "experimental.chat.system.transform",
            "prompt": "chat.message",
            "pre-tool": "tool.execute.before",
            "post-tool": "tool.execute.after",
            "stop": "event",
        },
        blocks=("pre-tool", "stop"),  # a refused prompt shows only as a server error
        informs=("session-start", "prompt", "post-tool"),
        matchers={},
        template="team.js",
        earlier_templates=(
            (
                "af1c8d3d5ca2ef2150f95bb9ded9ba621952388560169b618331bd648a6ba765",
                "opencode 2 does not load it",
            ),
        ),
        other_files=(".opencode/plugin*/*.[jt]s",),
    ),
    mcp=_MCP,
    guidance=Guidance(fallback="CLAUDE.md", more=("instructions",)),
    skills=".opencode/skills",
    pages={
        "subagents": Pages(
            ".opencode/agents",
            fixed=(("mode", "subagent"),),
            read_only=(("permission", "\n  edit: deny"),),
            also=(".opencode/agent",),
        ),
        "commands": Pages(".opencode/commands", also=(".opencode/command",)),
    },
    # In opencode 1.19 and 2.2, `X=1 command` passes an entry. In a path, a star also matches a /.
    permissions=Permissions(
        ("opencode.json", "opencode.jsonc"), "table", "permission", tools=(("bash", "commands"),)
    ),
    other_skills=(".agents/skills", ".claude/skills"),
    other_mcp=(_MCP._replace(files=(".opencode/opencode.json", ".opencode/opencode.jsonc")),),
)
