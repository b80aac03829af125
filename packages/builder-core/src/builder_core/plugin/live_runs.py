"""Keep the plugin folder that a live run uses, where the harness's own commands delete it.

Without that folder the run's guard fails, and the harness refuses each tool call.
"""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from builder_core import __version__
from builder_core.harness import registry
from builder_core.presence import sessions
from builder_core.system import files

#: Beside a kept folder, it makes that launcher answer no hook. The harness's next install or
#: removal deletes both.
_UNINSTALLED = ".builder-uninstalled"


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def exist(harness: str) -> bool:
    return any(each.harness == harness and each.is_live for each in sessions.known())


@contextmanager
def kept(harness: str, *, uninstalls: bool = False) -> Iterator[None]:
    folders: list[str] = getattr(registry.installer(harness), "loaded_copies", list)()
    if not uninstalls:  # a new run takes the highest version
        folders = [f for f in folders if _numbers(os.path.basename(f)) < _numbers(__version__)]
    if not folders or not exist(harness):
        yield
        return
    with tempfile.TemporaryDirectory() as spare:
        copies = {
            folder: shutil.copytree(folder, os.path.join(spare, str(number)), symlinks=True)
            for number, folder in enumerate(folders)
        }
        try:
            yield
        finally:
            for folder, copy in copies.items():
                if not os.path.exists(folder):
                    if uninstalls:
                        files.write(os.path.join(os.path.dirname(folder), _UNINSTALLED), "")
                    shutil.copytree(copy, folder, symlinks=True)
