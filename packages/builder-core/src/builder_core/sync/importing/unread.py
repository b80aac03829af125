"""Hooks and servers in files that no collector reads, such as those of a tool with no adapter."""

from __future__ import annotations

import glob
import os
import re

from builder_core.sync import sources
from builder_core.sync.importing import hook_entries
from builder_core.sync.importing.found import left
from builder_core.system import files

_NAMES = ("settings*.json", "hooks.json", "mcp*.json", "settings/mcp.json")
_HOLDS = {
    "the hooks": r'"hooks"\s*:\s*\{\s*"',
    "the servers": r'"(mcpServers|servers)"\s*:\s*\{\s*"',
}


def notes(root: str) -> list[str]:
    known = {"the hooks": set[str](), "the servers": set[str]()}
    for surface in sources.all_surfaces().values():
        known["the hooks"].update(hook_entries.files_of(root, surface.hooks))
        known["the servers"].update(f for m in (surface.mcp, *surface.other_mcp) for f in m.files)
    paths = (path for name in _NAMES for path in glob.glob(f"{glob.escape(root)}/.*/{name}"))
    return [
        left(what, os.path.relpath(path, root), "builder reads none from that file")
        for path in sorted(filter(os.path.isfile, paths))
        for what, pattern in _HOLDS.items()
        if os.path.realpath(path) not in {os.path.realpath(f"{root}/{f}") for f in known[what]}
        and re.search(pattern, files.read(path))
    ]
