"""The project files that Copilot CLI reads. VS Code's Copilot reads the same ones."""

from builder_copilot import adapter
from builder_core.harness.surface import EVENTS, Guidance, Hooks, Mcp, Pages, Surface

SURFACE = Surface(
    hooks=Hooks(
        file=".github/hooks/builder.json",
        events={kind: name for name, kind in reversed(adapter.EVENTS.items()) if kind in EVENTS},
        blocks=("prompt", "pre-tool", "stop"),
        informs=("session-start", "prompt", "pre-tool", "post-tool"),
        # VS Code ignores a matcher, and has other names for its tools.
        matchers={},
        trust="Trust the folder. With `copilot -p`, add --trust-folder.",
        other_files=(".github/hooks/*.json",),
        borrowed=(".claude/settings.json",),
        aliases=(("bash", "command"), ("timeoutSec", "timeout")),
    ),
    # The CLI reads .github/mcp.json only while there is no .mcp.json.
    mcp=Mcp(
        (".mcp.json",),
        ("mcpServers",),
        "${NAME}",
        http=(("type", "http"),),
        sse=(("type", "sse"),),
        has_defaults=True,
    ),
    guidance=Guidance(also=("CLAUDE.md", ".github/copilot-instructions.md", "GEMINI.md")),
    skills=".github/skills",
    pages={
        "scoped_rules": Pages(
            ".github/instructions",
            ".instructions.md",
            paths="applyTo",
            paths_style="text",
            always=(("applyTo", '"**"'),),
            also=(".claude/rules",),
        ),
        "subagents": Pages(
            ".github/agents",
            ".agent.md",
            ("name", "description"),
            read_only=(("tools", '["read", "search", "execute"]'),),
            also=(".claude/agents",),
        ),
        # Copilot CLI 1.0.102 offers these as skills. Only VS Code reads .github/prompts.
        "commands": Pages(".claude/commands", keeps_rest=True, others=(".github/prompts",)),
    },
    other_skills=(".agents/skills", ".claude/skills"),
    other_mcp=(
        Mcp((".github/mcp.json",), ("mcpServers",), "${NAME}", has_defaults=True),
        Mcp((".vscode/mcp.json",), ("servers",), "${env:NAME}", root="${workspaceFolder}"),
    ),
)
