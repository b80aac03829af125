"""The setup steps that have a documented command for Copilot CLI."""

from __future__ import annotations

import os

from builder_copilot.adapter import config_folder
from builder_core.harness import companions as known
from builder_core.harness import defaults
from builder_core.harness.companions import Companion

REQUEST_WORDS: tuple[str, ...] = ("--interactive",)
SERVICE_WORDS = frozenset({"mcp", "plugin", "--acp"})

older_state_folder = defaults.older_state_folder


def companions(project: str) -> dict[str, Companion]:
    """gstack and matchblox have no setup for Copilot."""
    places = (os.path.join(config_folder(), name) for name in ("settings.json", "config.json"))
    return {
        "superpowers": Companion(
            "copilot plugin marketplace add obra/superpowers-marketplace && "
            "copilot plugin install superpowers@superpowers-marketplace",
            known.SUPERPOWERS_SOURCE,
            tuple((place, '"superpowers@') for place in places),
        )
    }
