"""`builder uninstall`"""

from __future__ import annotations

import argparse
import os
import shutil

from builder_core.commands import output
from builder_core.harness import registry
from builder_core.harness.contract import Adapter
from builder_core.plugin import harnesses, live_runs
from builder_core.soul import command
from builder_core.system import files, paths
from builder_core.undo import blobs, prune


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_harnesses(parser, "all that are found")
    parser.add_argument(
        "--purge", action="store_true", help="also delete undo's saves and the transcript indexes"
    )


def _transcript_copies() -> list[str]:
    """What the cache holds of transcripts: the titles, and each index with its journal."""
    names = files.names(paths.cache())
    indexes = (name for name in names if name.endswith((".db", ".db-journal", ".db-wal")))
    titles = [paths.cache("titles", name) for name in files.names(paths.cache("titles"))]
    return [*map(paths.cache, indexes), *titles]


def _purge() -> None:
    prune.forget()
    for path in _transcript_copies():
        files.remove(path)
    print("The saves of `builder undo` and the indexes of your transcripts are deleted.")


def _name_copies() -> None:
    if files.names(blobs.store("blobs")):
        print(f"Copies of your files stay in {blobs.store()}. Add --purge to delete them.")
    if _transcript_copies():
        print(f"Indexes of your transcripts stay in {paths.cache()}. Add --purge to delete them.")


def _uninstall(adapter: Adapter, is_in_use: bool) -> str:
    installer, plugin = registry.installer(adapter.NAME), harnesses.plugin_folder(adapter)
    was_installed = installer.status().installed
    with live_runs.kept(adapter.NAME, uninstalls=True):
        installer.disconnect(plugin)
    if os.path.isdir(plugin):
        shutil.rmtree(plugin)
        # Claude Code 2.1 and Copilot 1.0 refuse each call of a live run whose folder is gone.
        if is_in_use:
            os.mkdir(plugin)
    files.remove(command.path(adapter.NAME))
    if not was_installed:
        return "builder is not installed."
    return f"removed.\n  Your step: {installer.AFTER_UNINSTALL}"


def run(options: argparse.Namespace) -> int:
    found = harnesses.found()
    chosen = registry.select(options.harnesses) or [
        adapter
        for adapter in registry.adapters()
        if adapter in found or os.path.isdir(harnesses.plugin_folder(adapter))
    ]
    # Ask and import now: this code can run from a folder that it deletes.
    in_use = {adapter.NAME: live_runs.exist(adapter.NAME) for adapter in chosen}
    for adapter in chosen:
        registry.installer(adapter.NAME)
    print(f"Your ledger and settings stay in {paths.home()}.")
    if getattr(options, "purge", False):  # a released caller has no such option
        _purge()
    else:
        _name_copies()
    if not chosen:
        print("No harness is on PATH, so there is nothing to remove.")
    return harnesses.for_each(chosen, lambda each: _uninstall(each, in_use[each.NAME]))
