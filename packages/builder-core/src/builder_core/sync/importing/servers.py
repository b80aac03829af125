"""The MCP servers that the harnesses' files hold."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from builder_core.harness.surface import Mcp
from builder_core.sync import places, sources, spec
from builder_core.sync.edits import toml_block
from builder_core.sync.importing.found import Found, Proposal, agreed
from builder_core.sync.parts import servers
from builder_core.sync.spec import VARIABLE, Server
from builder_core.text import jsonc, masking


def _holds_secret(server: Server) -> bool:
    pairs = [f"{key}={text}" for key, text in {**server.env, **server.headers}.items()]
    texts = [*pairs, " ".join([server.command or "", *server.args]), server.url or ""]
    # A variable stands for the whole word, or the whole header, that it is in.
    plain = [re.sub(rf"\S*{VARIABLE.pattern}\S*", masking.MASK, text) for text in texts]
    plain = [text for text in plain if not re.fullmatch(r"[\w-]+=\w+ \*+", text)]
    rest = VARIABLE.sub(" ", " ".join(texts))
    return masking.mask_prose(rest) != rest or any(masking.mask(text) != text for text in plain)


def _server(form: Mcp, name: str, fields: Any) -> Server | str:
    server = servers.portable(form, fields)
    if server is None or not re.fullmatch(spec.NAME, name):
        return "builder.json has no form for it"
    if fields.get("enabled") is False or fields.get("disabled") is True:
        return "it is turned off"
    if _holds_secret(server):
        return "it seems to hold a secret. Put a variable in the place of the value"
    return server


def _servers(root: str, form: Mcp) -> Iterator[Found]:
    for file in form.files:
        readers = [name for name, one in sources.all_surfaces().items() if file in one.mcp.files]
        try:
            text = places.text(root, file) or ""
            listed = toml_block.loads(text) if file.endswith(".toml") else jsonc.loads(text)
            for key in form.key:
                listed = listed.get(key, {})
            for name, fields in listed.items():
                server = _server(form, name, fields)
                rest = () if isinstance(server, str) else servers.other_settings(form, fields)
                yield Found(name, file, server, rest, (*form.key, name), readers)
        except (ValueError, AttributeError, RecursionError):
            yield Found("each server", file, "the file does not parse")


def collect(root: str) -> Proposal:
    forms = dict.fromkeys(surface.mcp for surface in sources.all_surfaces().values())
    return agreed("MCP server", (one for form in forms for one in _servers(root, form)), "mcp")
