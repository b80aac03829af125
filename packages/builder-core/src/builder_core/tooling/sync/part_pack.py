"""The pack's scripts and settings, in a folder that ignores itself in git."""

from __future__ import annotations

from builder_core.basics.project import PACK
from builder_core.tooling.sync.projection import Projection


def project(out: Projection) -> None:
    if out.setup.pack_files:
        out.folder(PACK, out.setup.pack_files, is_private=True)
