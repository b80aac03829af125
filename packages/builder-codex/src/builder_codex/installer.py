"""Codex CLI's own plugin commands."""

from __future__ import annotations

import glob
import os

from builder_codex import app_server
from builder_codex.adapter import PROGRAMS, config_folder
from builder_core.harness import process
from builder_core.harness.contract import Problem, Status

AFTER_INSTALL = (
    'start `codex`. At "Hooks need review", review builder\'s hooks and trust them. '
    "Until then Codex skips them. It asks again only when the plugin changes. "
    'If an open session says "PreToolUse hook failed", restart it.'
)
AFTER_UNINSTALL = "restart each open session."

_PLUGIN = ["codex", "plugin"]
_ID = "builder@builder"


def _remove_marketplace() -> None:
    # The list command fails when the marketplace's folder is gone, so just try the removal.
    process.run([*_PLUGIN, "marketplace", "remove", "builder"])


def loaded_copies() -> list[str]:
    """Codex 0.177 checks the trusted content of its copy before each hook of a live run."""
    return glob.glob(os.path.join(glob.escape(config_folder()), "plugins/cache/builder/builder/*"))


def connect(plugin: str) -> None:
    os.makedirs(config_folder(), exist_ok=True)  # Codex refuses a CODEX_HOME that is not there
    added = process.run([*_PLUGIN, "marketplace", "add", plugin])
    if added.code:
        if "different source" in added.err:
            _remove_marketplace()
        process.output([*_PLUGIN, "marketplace", "add", plugin])
    process.output([*_PLUGIN, "add", _ID])


def disconnect(plugin: str) -> None:
    if process.find(PROGRAMS) and os.path.isdir(config_folder()):
        process.output([*_PLUGIN, "remove", _ID])
        _remove_marketplace()


def status() -> Status:
    if not process.find(PROGRAMS) or not os.path.isdir(config_folder()):
        return Status(installed=False)
    listed = process.json_rows([*_PLUGIN, "list", "--json"], "installed")
    entry = next((entry for entry in listed if entry.get("pluginId") == _ID), None)
    if entry is None:
        return Status(installed=False)
    if not entry.get("enabled"):
        problem = Problem("The plugin is disabled.", "Type /plugins in Codex, and enable builder.")
        return Status(installed=True, problems=(problem,))
    hooks = app_server.builder_hooks(os.getcwd())
    states = {hook["trustStatus"] for hook in hooks}
    problems = []
    if not hooks:
        problems.append(Problem("Codex loads no hook of builder.", "Run `builder install codex`."))
    elif states != {"trusted"}:
        why = "changed after you trusted them" if "modified" in states else "are not trusted"
        problems.append(
            Problem(f"The hooks {why}, so Codex skips them.", "Start `codex`, and trust the hooks.")
        )
    if not all(hook.get("enabled", True) for hook in hooks):
        problems.append(Problem("A hook is turned off.", "Type /hooks in Codex, and turn it on."))
    return Status(installed=True, trusted=states == {"trusted"}, problems=tuple(problems))
