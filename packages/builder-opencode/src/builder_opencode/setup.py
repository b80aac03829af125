"""The setup steps that have a documented command for opencode."""

from __future__ import annotations

from builder_core.harness import companions as known
from builder_core.harness import defaults
from builder_core.harness.companions import Companion
from builder_opencode.adapter import config_folder, global_folder

REQUEST_WORDS: tuple[str, ...] = ("--prompt",)
SERVICE_WORDS = frozenset({"serve", "web", "plugin", "x", "mcp"})

older_state_folder = defaults.older_state_folder


def companions(project: str) -> dict[str, Companion]:
    personal = (config_folder(), global_folder())
    folders = (*personal, project, f"{project}/.opencode")
    configs = [f"{folder}/opencode.{end}" for folder in folders for end in ("json", "jsonc")]
    return {
        "superpowers": Companion(
            'add "superpowers@git+https://github.com/obra/superpowers.git" to "plugin" in '
            "opencode.json, then restart opencode",
            "the file .opencode/INSTALL.md of obra/superpowers",
            tuple((config, "superpowers") for config in configs),
        ),
        "gstack": known.gstack_for("opencode"),
        "matchblox-setup": Companion(
            "matchblox setup",
            known.MATCHBLOX_SOURCE,
            tuple((f"{folder}/plugins/matchblox.ts", "") for folder in personal),
        ),
    }
