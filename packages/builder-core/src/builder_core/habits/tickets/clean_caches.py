"""The ignored files that a tool makes again, so that their removal loses nothing."""

from __future__ import annotations

import os

from builder_core.basics import files

#: `build`, `dist` and `tmp` are not here: people also keep their own files under those names.
_FOLDERS = """
    __pycache__ .pytest_cache .mypy_cache .ruff_cache .import_linter_cache .hypothesis .tox .nox
    node_modules .next .nuxt .svelte-kit .turbo .parcel-cache .nyc_output .sass-cache .gradle
    .dart_tool .zig-cache
"""
_FILES = (".DS_Store", "Thumbs.db", ".coverage", ".eslintcache", ".stylelintcache")
_ENDINGS = (".pyc", ".pyo", ".tsbuildinfo")
#: A tool puts one of these in a folder that it can make again.
_SIGNS = ("CACHEDIR.TAG", "pyvenv.cfg")
_OWN = os.path.join(".builder", "outbox", ".gitignore")


def _is_cache_folder(path: str) -> bool:
    name = os.path.basename(path)
    is_known = name in _FOLDERS.split() or name.endswith(".egg-info")
    has_sign = any(os.path.isfile(os.path.join(path, sign)) for sign in _SIGNS)
    return os.path.isdir(path) and (is_known or has_sign)


def _holds_only_caches(path: str) -> bool:
    if _is_cache_folder(path):
        return True
    if os.path.isdir(path) and not os.path.islink(path):
        return all(_holds_only_caches(os.path.join(path, name)) for name in files.names(path))
    return os.path.basename(path) in _FILES or path.endswith((*_ENDINGS, os.sep + _OWN))


def covers(root: str, name: str) -> bool:
    """`name` is a file or a folder below `root`."""
    parts = name.rstrip("/").split("/")
    above = (os.path.join(root, *parts[:length]) for length in range(1, len(parts)))
    return any(map(_is_cache_folder, above)) or _holds_only_caches(os.path.join(root, *parts))
