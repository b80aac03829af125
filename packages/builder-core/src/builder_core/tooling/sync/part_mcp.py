"""The MCP servers, in each harness's file."""

from __future__ import annotations

import os
from functools import partial

from builder_core.basics.surface import Mcp
from builder_core.tooling.sync import mcp
from builder_core.tooling.sync.projection import Projection
from builder_core.tooling.sync.spec import Server
from builder_core.tooling.sync.wants import Entry


def _is_like(form: Mcp, server: Server, theirs: object) -> bool:
    return mcp.portable(form, theirs) == server


def project(out: Projection) -> None:
    for harness, surface in out.surfaces.items():
        form = surface.mcp
        present = [name for name in form.files if os.path.exists(os.path.join(out.root, name))]
        file = present[-1] if present else form.files[0]
        for name, server in out.spec.mcp.items():
            try:
                fields = mcp.native(form, server)
            except mcp.LossError as loss:
                out.note(harness, f"The MCP server {name} is left out, because {loss}.")
                continue
            want = out.want(file, "toml" if file.endswith(".toml") else "json")
            want.header = form.header
            is_like = partial(_is_like, form, server)
            yields = name in out.setup.pack_servers
            want.entries.append(Entry((*form.key, name), fields, is_like=is_like, yields=yields))
