"""builder edits its one entry in the config: opencode 2 has no command that adds a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import product
from urllib.parse import unquote

from builder_core.harness import BuilderError, files, jsonc, paths
from builder_core.harness.contract import Problem, Status
from builder_opencode.adapter import config_folder, global_folder

AFTER_INSTALL = "restart opencode. For opencode 2, also run `opencode service restart`."
AFTER_UNINSTALL = AFTER_INSTALL
#: opencode 2 reads both keys. opencode 1 reads only the first.
_KEYS = ("plugin", "plugins")
_FILES = ("opencode.json", "opencode.jsonc")


def _folder_of(spec: str) -> str:
    return unquote(spec[len("file://") :]) if spec.startswith("file://") else spec


def _is_builder(spec: str) -> bool:
    folder = _folder_of(spec)
    return (
        spec.startswith("builder@git")
        or folder == paths.data("plugins", "opencode")
        or (os.path.isabs(folder) and os.path.isdir(f"{folder}/packages/builder-opencode"))
    )


def _entries(names: tuple[str, ...] = _FILES) -> Iterator[tuple[str, str, int, str]]:
    """The config file, the key, the index and the spec of each entry that loads builder."""
    for folder in dict.fromkeys((global_folder(), config_folder())):
        for name, key in product(names, _KEYS):
            path = os.path.join(folder, name)
            listed = jsonc.read(path).get(key)
            for index, entry in enumerate(listed if isinstance(listed, list) else []):
                spec = entry[0] if isinstance(entry, list) and entry else entry
                spec = spec.get("package") if isinstance(spec, dict) else spec
                if isinstance(spec, str) and _is_builder(spec):
                    yield path, key, index, spec


def _rewrite(path: str, text: str) -> None:
    files.write(os.path.realpath(path), text, os.stat(path).st_mode & 0o7777)


def _remove_entries(keep: str | None) -> None:
    """For an install from git, opencode 1 also puts an entry in its terminal's config."""
    for path, key, index, spec in reversed(list(_entries((*_FILES, "tui.json", "tui.jsonc")))):
        if spec != keep:
            _rewrite(path, jsonc.without_item(files.read_exact(path), key, index))


def _add(plugin: str) -> None:
    """A list in the later file replaces one in the earlier file, so add to the list that counts."""
    both = [os.path.join(global_folder(), name) for name in _FILES]
    present = [path for path in both if os.path.exists(path)]
    if not present:
        files.write(os.path.realpath(both[0]), jsonc.with_item("", "plugin", plugin))
        return
    lists = [(path, key) for path, key in product(present, _KEYS) if key in jsonc.read(path)]
    path, key = lists[-1] if lists else (present[-1], "plugin")
    if not isinstance(jsonc.read(path).get(key, []), list):
        raise BuilderError(f'"{key}" in {path} is not a list.', "Put its value in [ ].")
    _rewrite(path, jsonc.with_item(files.read_exact(path), key, plugin))


def connect(plugin: str) -> None:
    if plugin not in [spec for *_, spec in _entries()]:
        _add(plugin)
    _remove_entries(keep=plugin)  # opencode would load an install from git as well


def disconnect(plugin: str) -> None:
    _remove_entries(keep=None)


def status() -> Status:
    specs = [spec for *_, spec in _entries()]
    causes = [
        f"The plugin folder {spec} is gone."
        for spec in specs
        if os.path.isabs(spec) and not os.path.isdir(spec)
    ]
    if len(set(specs)) > 1:
        causes.append(f"opencode loads builder more than once: {', '.join(specs)}.")
    problems = tuple(Problem(cause, "Run `builder install opencode`.") for cause in causes)
    return Status(installed=bool(specs), problems=problems)
