"""The setup steps that have a verified command for Codex CLI. matchblox has no setup for it."""

from __future__ import annotations

from builder_codex.adapter import config_folder
from builder_core.harness import companions as known
from builder_core.harness import defaults
from builder_core.harness.companions import Companion

#: In 0.177, the shared daemon gives each session the variables of the first one, such as its port.
REQUEST_WORDS: tuple[str, ...] = ("--no-daemon",)
SERVICE_WORDS = frozenset({"app-server", "mcp-server", "exec-server", "plugin"})

older_state_folder = defaults.older_state_folder


def companions(project: str) -> dict[str, Companion]:
    return {
        "superpowers": Companion(
            "/plugins, then search for superpowers and choose Install Plugin",
            known.SUPERPOWERS_SOURCE,
            ((f"{config_folder()}/config.toml", "superpowers@"),),
        ),
        "gstack": known.gstack_for("codex"),
    }
