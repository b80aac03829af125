"""Cursor has no command that installs from a folder. It loads the folders in plugins/local."""

from __future__ import annotations

import glob
import os
import shutil

from builder_core.harness import BuilderError, jsonc, trees
from builder_core.harness.contract import Status
from builder_cursor.adapter import config_folder

AFTER_INSTALL = (
    "restart Cursor CLI, open its plugin screen with /plugin, and turn builder on. "
    "If it is not listed, follow builder's docs/how-to/install-from-git.md."
)
AFTER_UNINSTALL = "restart Cursor CLI. If its plugin screen still lists builder, remove it there."

_MANIFEST = os.path.join(".cursor-plugin", "plugin.json")


def _local_copy() -> str:
    folder = os.path.join(config_folder(), "plugins", "local", "builder")
    is_ours = os.path.isdir(os.path.join(folder, "packages", "builder-core"))
    is_a_checkout = os.path.islink(folder) or os.path.exists(os.path.join(folder, ".git"))
    if os.path.lexists(folder) and (is_a_checkout or not is_ours):
        raise BuilderError(f"`builder install` did not make {folder}.", "Move it, then try again.")
    return folder


def connect(plugin: str) -> None:
    trees.replace(_local_copy(), lambda draft: trees.copy(plugin, draft))


def disconnect(plugin: str) -> None:
    if os.path.isdir(_local_copy()):
        shutil.rmtree(_local_copy())


def status() -> Status:
    plugins = glob.escape(os.path.join(config_folder(), "plugins"))
    places = ("local/builder", "cache/*/builder/*")
    found = (path for place in places for path in glob.glob(f"{plugins}/{place}/{_MANIFEST}"))
    return Status(installed=any(jsonc.read(path).get("name") == "builder" for path in found))
