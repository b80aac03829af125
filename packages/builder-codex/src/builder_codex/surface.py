"""The project files that Codex CLI reads."""

from builder_codex import adapter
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
#: The lists with no name in them fail if any other marketplace is damaged.
_LIST = ("codex", "plugin", "list", "--json", "--available", "--marketplace", "builder")
_PLUGIN = PluginCommands(
    plugins=(_LIST, {"pluginId": _ID, "installed": True}),
    marketplaces=(_LIST, {"marketplaceName": "builder"}),
    sources=("{marketplaceSource[source]}",),
    install=(
        ("codex", "plugin", "marketplace", "add", "--ref={ref}", "--", "{url}"),
        ("codex", "plugin", "add", _ID),
        # Otherwise the next session does this, and that ends the trust in the plugin's hooks.
        ("codex", "plugin", "marketplace", "upgrade", "builder"),
    ),
    remove=("codex", "plugin", "marketplace", "remove", "builder"),
    manifest=".codex-plugin/plugin.json",
    config_folder=("CODEX_HOME", "~/.codex"),
    copies="plugins/cache/builder/builder/*",
    user_files=("config.toml", "plugins/cache/builder/builder"),
    project_files=(".codex/config.toml",),
    disabled=rf"(?m)^\s*\[plugins\..{_ID}.\][^\[]*^\s*enabled\s*=\s*false",
)

SURFACE = Surface(
    hooks=Hooks(
        file=".codex/hooks.json",
        events={kind: name for name, kind in adapter.EVENTS.items() if kind in EVENTS},
        blocks=("prompt", "pre-tool", "stop"),
        informs=("session-start", "prompt", "pre-tool", "post-tool"),
        matchers={"shell": "Bash", "edit": "apply_patch", "mcp": "mcp__.*"},
        trust="Trust the project, then review its hooks with /hooks.",
        grouped=EVENTS,
        other_files=(".codex/config.toml",),
    ),
    mcp=Mcp(
        (".codex/config.toml",),
        ("mcp_servers",),
        reference="",
        headers="http_headers",
        env_names="env_vars",
        header_names="env_http_headers",
        bearer_name="bearer_token_env_var",
    ),
    guidance=Guidance(override="AGENTS.override.md", limit_bytes=32 * 1024),
    skills=".agents/skills",
    pages={
        "subagents": Pages(
            ".codex/agents",
            ".toml",
            ("name", "description"),
            # Codex 0.177.3 gives the subagent its parent's sandbox all the same.
            read_only=(("sandbox_mode", "read-only"),),
            body="developer_instructions",
        ),
    },
    plugin=_PLUGIN,
    # Codex 0.177 applies a rule only to plain words, joined by &&, ||, ; or |.
    permissions=Permissions(
        (".codex/rules/builder.rules",), "prefixes", blind_to=r"[<>$`(){}*?\\]|(^|[;&|\n])\s*\w+="
    ),
)
