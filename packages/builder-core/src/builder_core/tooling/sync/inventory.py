"""What each harness enforces, what it takes as advice, and what it cannot do."""

from __future__ import annotations

from builder_core.basics.surface import EVENTS, Hooks, Surface

ENFORCED, ADVISORY, NOT_POSSIBLE = "enforced", "advisory", "not possible"


def _hook(form: Hooks, event: str) -> str:
    if event in form.blocks:
        return ENFORCED
    return ADVISORY if event in form.events else NOT_POSSIBLE


def of(surface: Surface) -> dict[str, str]:
    hooks, mcp, guidance = surface.hooks, surface.mcp, surface.guidance
    can = {True: ENFORCED, False: NOT_POSSIBLE}
    advises = {True: ADVISORY, False: NOT_POSSIBLE}
    return {
        **{f"hook: {event}": _hook(hooks, event) for event in EVENTS},
        "MCP servers": ENFORCED,
        "MCP variable: same name in env": can[bool(mcp.reference or mcp.env_names)],
        "MCP variable: a whole header or bearer": can[bool(mcp.reference or mcp.header_names)],
        "MCP variable: any other place": can[bool(mcp.reference)],
        "guidance": ADVISORY,
        "reminder": advises["prompt" in hooks.informs],
        "personal notes": advises[bool(guidance.personal or guidance.override)],
        "skills": ADVISORY,
    }
