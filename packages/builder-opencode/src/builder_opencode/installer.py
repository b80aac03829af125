"""opencode's own plugin command. It has none for removal, so builder takes out its one entry."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from builder_core.harness import BuilderError, files, jsonc, paths, process, process_table
from builder_core.harness.contract import Problem, Status
from builder_opencode.adapter import config_folder, global_folder

AFTER_INSTALL = "restart opencode."
AFTER_UNINSTALL = "restart opencode."


def _folder_of(spec: str) -> str:
    return unquote(spec[len("file://") :]) if spec.startswith("file://") else spec


def _is_builder(spec: str) -> bool:
    folder = _folder_of(spec)
    return (
        spec.startswith("builder@git")
        or folder == paths.data("plugins", "opencode")
        or (os.path.isabs(folder) and os.path.isdir(f"{folder}/packages/builder-opencode"))
    )


def _entries() -> Iterator[tuple[str, int, str]]:
    """The config file, the index and the spec of each entry that loads builder."""
    for folder in dict.fromkeys((global_folder(), config_folder())):
        for name in ("opencode.json", "opencode.jsonc"):
            path = os.path.join(folder, name)
            listed = jsonc.read(path).get("plugin")
            for index, entry in enumerate(listed if isinstance(listed, list) else []):
                spec = entry[0] if isinstance(entry, list) and entry else entry
                if isinstance(spec, str) and _is_builder(spec):
                    yield path, index, spec


def _remove_entries(keep: str | None) -> None:
    for path, index, spec in reversed(list(_entries())):
        if spec != keep:
            with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
                text = jsonc.without_item(file.read(), "plugin", index)
            files.write(os.path.realpath(path), text, os.stat(path).st_mode & 0o7777)


def _add(plugin: str) -> None:
    """opencode 1.19 can exit with a lock held, and its next start then waits for a minute."""
    locks = os.path.join(paths.xdg("XDG_STATE_HOME", "~/.local/state", "opencode"), "locks")
    before = files.names(locks)
    process.output(["opencode", "plugin", "--global", plugin])
    for name in set(files.names(locks)).difference(before):
        with suppress(BuilderError, OSError):
            owner = jsonc.read(os.path.join(locks, name, "meta.json")).get("pid")
            if not isinstance(owner, int) or not process_table.is_alive(owner):
                shutil.rmtree(os.path.join(locks, name))


def connect(plugin: str) -> None:
    if plugin not in [spec for _, _, spec in _entries()]:
        _add(plugin)
    _remove_entries(keep=plugin)  # opencode would load an install from git as well


def disconnect(plugin: str) -> None:
    _remove_entries(keep=None)


def status() -> Status:
    specs = [spec for _, _, spec in _entries()]
    causes = [
        f"The plugin folder {spec} is gone."
        for spec in specs
        if os.path.isabs(spec) and not os.path.isdir(spec)
    ]
    if len(set(specs)) > 1:
        causes.append(f"opencode loads builder more than once: {', '.join(specs)}.")
    problems = tuple(Problem(cause, "Run `builder install opencode`.") for cause in causes)
    return Status(installed=bool(specs), problems=problems)
