"""The setup steps that have a documented command for Cursor."""

from __future__ import annotations

from builder_core.harness import companions as known
from builder_core.harness import defaults, files
from builder_core.harness.companions import Companion
from builder_cursor.adapter import config_folder

REQUEST_WORDS: tuple[str, ...] = ()
SERVICE_WORDS = frozenset({"worker-server", "mcp", "plugin"})

older_state_folder = defaults.older_state_folder


def companions(project: str) -> dict[str, Companion]:
    plugins = f"{config_folder()}/plugins"
    places = ["local", *(f"cache/{market}" for market in files.names(f"{plugins}/cache"))]
    return {
        "superpowers": Companion(
            "/add-plugin superpowers",
            known.SUPERPOWERS_SOURCE,
            tuple((f"{plugins}/{place}/superpowers", "") for place in places),
            can_hide=True,  # Cursor does not document where a marketplace install goes
        ),
        "gstack": known.gstack_for("cursor"),
        "matchblox-setup": Companion(
            "matchblox setup",
            known.MATCHBLOX_SOURCE,
            ((f"{config_folder()}/hooks.json", "matchblox"),),
        ),
    }
