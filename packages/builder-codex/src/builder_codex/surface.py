"""The project files that Codex CLI reads."""

from builder_codex import adapter
from builder_core.basics.surface import EVENTS, Guidance, Hooks, Mcp, Surface

SURFACE = Surface(
    hooks=Hooks(
        file=".codex/hooks.json",
        events={kind: name for name, kind in adapter.EVENTS.items() if kind in EVENTS},
        blocks=("prompt", "pre-tool", "stop"),
        informs=("session-start", "prompt", "pre-tool", "post-tool"),
        matchers={"shell": "Bash", "edit": "apply_patch", "mcp": "mcp__.*"},
        trust="Trust the project, then review its hooks with /hooks.",
        grouped=EVENTS,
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
)
