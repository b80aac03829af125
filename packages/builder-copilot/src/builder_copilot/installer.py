"""Copilot CLI's own plugin commands."""

from __future__ import annotations

import os
from typing import Any

from builder_copilot.adapter import PROGRAMS, config_folder
from builder_core.basics import jsonc, programs
from builder_core.basics.protocols import Problem, Status

AFTER_INSTALL = "start a new session."
AFTER_UNINSTALL = "restart each open session."

_PLUGIN = ["copilot", "plugin"]
_NAME = "builder"
_ID = "builder@builder"
_SETTINGS = "settings.json"


def _entries() -> list[dict[str, Any]]:
    listed = programs.json_rows([*_PLUGIN, "list", "--json"])
    return [entry for entry in listed if entry.get("name") == _NAME]


def _marketplace() -> str | None:
    markets = programs.json_rows([*_PLUGIN, "marketplace", "list", "--json"])
    return next((str(m.get("source")) for m in markets if m.get("name") == _NAME), None)


def _remove_marketplace() -> None:
    """This also uninstalls its plugin."""
    programs.output([*_PLUGIN, "marketplace", "remove", "--force", _NAME])


def connect(plugin: str) -> None:
    # Copilot loads a local marketplace in place, so an upgrade needs no command.
    source = _marketplace()
    if source != f"Local: {plugin}":
        if source:
            _remove_marketplace()
        programs.output([*_PLUGIN, "marketplace", "add", plugin])
    programs.output([*_PLUGIN, "install", _ID])


def disconnect(plugin: str) -> None:
    if not programs.find(PROGRAMS):
        return
    if _marketplace():
        _remove_marketplace()
    if _entries():  # an install straight from a repository has no marketplace
        programs.output([*_PLUGIN, "uninstall", _NAME])


def status() -> Status:
    entries = _entries() if programs.find(PROGRAMS) else []
    if not entries:
        return Status(installed=False)
    problems = []
    if not any(entry.get("enabled") for entry in entries):
        problems.append(Problem("The plugin is disabled.", f"Run `copilot plugin enable {_ID}`."))
    settings = os.path.join(config_folder(), _SETTINGS)
    if jsonc.read(settings).get("disableAllHooks"):
        problems.append(Problem("All hooks are off.", f"Remove disableAllHooks from {settings}."))
    return Status(installed=True, problems=tuple(problems))
