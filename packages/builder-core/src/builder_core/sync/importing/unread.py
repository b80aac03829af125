"""What no collector reads, such as the files of a tool with no adapter."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from builder_core.errors import BuilderError
from builder_core.harness.surface import PAGES
from builder_core.sync import pages, sources
from builder_core.sync.importing import hook_entries
from builder_core.sync.importing.found import left
from builder_core.system import files

_NAMES = ("settings*.json", "hooks.json", "mcp*.json", "settings/mcp.json")
_HOLDS = {
    "the hooks": r'"hooks"\s*:\s*\{\s*"',
    "the servers": r'"(mcpServers|servers|mcp)"\s*:\s*\{\s*"',
    "the permissions": r'(?s)"permissions?"\s*:.*"(deny|ask)"(?!\s*:\s*\[\s*\])',
}
_FOLDERS = ("rules", "agents", "commands", "prompts", "instructions", "chatmodes")


def _found(root: str, *patterns: str) -> list[str]:
    paths = (path for one in patterns for path in glob.glob(f"{glob.escape(root)}/{one}"))
    return sorted({os.path.relpath(path, root) for path in paths if os.path.isfile(path)})


def _settings(root: str) -> Iterator[str]:
    known: dict[str, set[str]] = {what: set() for what in _HOLDS}
    for surface in sources.all_surfaces().values():
        known["the hooks"].update(hook_entries.files_of(root, surface.hooks))
        known["the servers"].update(f for m in (surface.mcp, *surface.other_mcp) for f in m.files)
        known["the permissions"].update(surface.permissions.files if surface.permissions else ())
    names = {*_NAMES, *map(os.path.basename, known["the servers"])}
    for file in _found(root, *(f".*/{name}" for name in names)):
        for what, pattern in _HOLDS.items():
            path, *read = (os.path.realpath(f"{root}/{one}") for one in (file, *known[what]))
            if path not in read and re.search(pattern, files.read(path)):
                yield left(what, file, "builder reads none from that file")


def _pages(root: str) -> Iterator[str]:
    surfaces, read = sources.all_surfaces(), set(sources.owned(root))
    for kind in PAGES:
        for folder in {f for form in pages.forms(surfaces, kind) for f in form.sources}:
            with suppress(BuilderError):  # its collector names the fault
                read.update(page.file for page in pages.read(root, kind, folder, surfaces))
    real = {os.path.realpath(f"{root}/{file}") for file in read}
    folders = (
        os.path.dirname(file)
        for file in _found(root, *(f".*/{folder}/*.md*" for folder in _FOLDERS))
        if os.path.realpath(f"{root}/{file}") not in real and "/readme." not in file.lower()
    )
    for folder in dict.fromkeys(folders):
        yield left("the Markdown files", folder, "builder reads none from that folder")
    for file in _found(root, ".*rules"):
        yield left("the guidance", file, "builder reads none from that file")


def notes(root: str) -> list[str]:
    return [*_settings(root), *_pages(root)]
