"""Copilot CLI's own plugin commands."""

from __future__ import annotations

from typing import Any

from builder_copilot.adapter import PROGRAMS
from builder_core.harness import process
from builder_core.harness.contract import Problem, Status

AFTER_INSTALL = "start a new session."
AFTER_UNINSTALL = "restart each open session."

_PLUGIN = ["copilot", "plugin"]
_NAME = "builder"
_ID = "builder@builder"


def _entries() -> list[dict[str, Any]]:
    listed = process.json_rows([*_PLUGIN, "list", "--json"])
    return [entry for entry in listed if entry.get("name") == _NAME]


def _remove(entries: list[dict[str, Any]]) -> None:
    markets = process.json_rows([*_PLUGIN, "marketplace", "list", "--json"])
    if any(market.get("name") == _NAME for market in markets):  # its plugin goes with it
        process.output([*_PLUGIN, "marketplace", "remove", "--force", _NAME])
    if any(not entry.get("marketplace") for entry in entries):  # straight from a repository
        process.output([*_PLUGIN, "uninstall", _NAME])


def connect(plugin: str) -> None:
    entries = _entries()
    # Copilot loads a local marketplace in place, so an upgrade needs no command.
    if [(e.get("installedFrom"), e.get("enabled")) for e in entries] != [(plugin, True)]:
        _remove(entries)
        process.output([*_PLUGIN, "marketplace", "add", plugin])
        process.output([*_PLUGIN, "install", _ID])


def disconnect(plugin: str) -> None:
    if process.find(PROGRAMS):
        _remove(_entries())


def status() -> Status:
    """The setting disableAllHooks is no problem: it does not stop a plugin's hooks."""
    entries = _entries() if process.find(PROGRAMS) else []
    if entries and not any(entry.get("enabled") for entry in entries):
        problem = Problem("The plugin is disabled.", f"Run `copilot plugin enable {_ID}`.")
        return Status(installed=True, problems=(problem,))
    return Status(installed=bool(entries))
