"""The project files that Claude Code reads."""

from builder_claude import adapter
from builder_core.harness.surface import (
    EVENTS,
    Guidance,
    Hooks,
    Mcp,
    Pages,
    Permissions,
    PluginCommands,
    Surface,
)

_ID = "builder@builder"
_PLUGIN = PluginCommands(
    plugins=(("claude", "plugin", "list", "--json"), {"id": _ID}),
    marketplaces=(("claude", "plugin", "marketplace", "list", "--json"), {"name": "builder"}),
    sources=("{url}", "https://github.com/{repo}", "{path}"),
    install=(
        ("claude", "plugin", "marketplace", "add", "--", "{url}#{ref}"),
        ("claude", "plugin", "install", _ID),
    ),
    remove=("claude", "plugin", "marketplace", "remove", "builder"),
    manifest=".claude-plugin/plugin.json",
    config_folder=("CLAUDE_CONFIG_DIR", "~/.claude"),
    copies="plugins/cache/builder/builder/*",
    user_files=(
        "settings.json",
        "plugins/installed_plugins.json",
        "plugins/known_marketplaces.json",
    ),
    project_files=(".claude/settings.json", ".claude/settings.local.json"),
    disabled=rf'"{_ID}"\s*:\s*false',
    project_key="projectPath",
)

SURFACE = Surface(
    hooks=Hooks(
        file=".claude/settings.json",
        events={kind: name for name, kind in reversed(adapter.EVENTS.items()) if kind in EVENTS},
        blocks=("prompt", "pre-tool", "stop"),
        informs=("session-start", "prompt", "pre-tool", "post-tool"),
        matchers={
            "shell": "Bash|Monitor|PowerShell",
            "edit": "Write|Edit|MultiEdit|NotebookEdit",
            "read": "Read",
            "mcp": "mcp__.*",
        },
        trust="Start it at the repository's root. Trust the folder, and approve its MCP servers.",
        grouped=EVENTS,
        folder_variable="CLAUDE_PROJECT_DIR",
        off_switch="disableAllHooks",
    ),
    mcp=Mcp(
        (".mcp.json",),
        ("mcpServers",),
        "${NAME}",
        http=(("type", "http"),),
        sse=(("type", "sse"),),
        has_defaults=True,
    ),
    guidance=Guidance(
        file="CLAUDE.md",
        bridge="@AGENTS.md",
        personal="CLAUDE.local.md",
        aside=(".claude/CLAUDE.md", "@../AGENTS.md"),
    ),
    skills=".claude/skills",
    pages={
        "scoped_rules": Pages(".claude/rules", fields=(), paths="paths"),
        "subagents": Pages(
            ".claude/agents",
            fields=("name", "description"),
            read_only=(("disallowedTools", "Edit, Write, NotebookEdit"),),
            keeps_rest=True,
        ),
        "commands": Pages(".claude/commands", keeps_rest=True),
    },
    plugin=_PLUGIN,
    permissions=Permissions(
        (".claude/settings.json",),
        "lists",
        "permissions",
        tools=(("Bash", "commands"), ("Read", "read"), ("Edit", "edit")),
        idle_tools=(("Write", "edit"), ("MultiEdit", "edit"), ("NotebookEdit", "edit")),
        is_whole=True,
    ),
)
