"""Claude Code's own plugin commands."""

from __future__ import annotations

import os
from typing import Any

from builder_claude.adapter import PROGRAMS, config_folder
from builder_core.harness import jsonc, process
from builder_core.harness.contract import Problem, Status

AFTER_INSTALL = "start a new session, or type /reload-plugins in an open one."
AFTER_UNINSTALL = "restart each open session."

_PLUGIN = ["claude", "plugin"]
_ID = "builder@builder"
_DEFAULT_LOG_DAYS = 30


def _entries() -> list[dict[str, Any]]:
    listed = process.json_rows([*_PLUGIN, "list", "--json"])
    return [entry for entry in listed if entry.get("id") == _ID]


def connect(plugin: str) -> None:
    # This also moves an earlier marketplace of the same name to the new folder.
    process.output([*_PLUGIN, "marketplace", "add", plugin])
    process.output([*_PLUGIN, "install", _ID])
    process.output([*_PLUGIN, "update", _ID])


def disconnect(plugin: str) -> None:
    if not process.find(PROGRAMS):
        return
    for entry in _entries():
        if entry.get("scope") == "user":
            process.output([*_PLUGIN, "uninstall", _ID])
    markets = process.json_rows([*_PLUGIN, "marketplace", "list", "--json"])
    if any(market.get("name") == "builder" for market in markets):
        process.output([*_PLUGIN, "marketplace", "remove", "builder"])


def log_expiry() -> str | None:
    settings = os.path.join(config_folder(), "settings.json")
    given = jsonc.read(settings).get("cleanupPeriodDays")
    days = given if type(given) is int else _DEFAULT_LOG_DAYS
    if days > _DEFAULT_LOG_DAYS:
        return None
    return (
        f"deleted after {days} day{'s' * (days != 1)}, so search and usage lose them. "
        f"To keep them, raise cleanupPeriodDays in {settings}."
    )


def status() -> Status:
    entries = _entries() if process.find(PROGRAMS) else []
    if not entries:
        return Status(installed=False)
    problems = [
        Problem(f"The plugin does not load: {error}", "Run `builder install claude`.")
        for entry in entries
        for error in entry.get("errors", [])
    ]
    if not any(entry.get("enabled") for entry in entries):
        problems.append(Problem("The plugin is disabled.", f"Run `claude plugin enable {_ID}`."))
    settings = os.path.join(config_folder(), "settings.json")
    if jsonc.read(settings).get("disableAllHooks"):
        problems.append(Problem("All hooks are off.", f"Remove disableAllHooks from {settings}."))
    return Status(installed=True, problems=tuple(problems))
