"""The MCP servers that the harnesses' files hold."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from builder_core.harness.surface import Mcp
from builder_core.sync import places, sources, spec
from builder_core.sync.importing import documents
from builder_core.sync.importing.found import Found, Proposal, agreed, as_name, left
from builder_core.sync.parts import servers
from builder_core.sync.spec import VARIABLE, WITH_DEFAULT, Server
from builder_core.text import masking


def _holds_secret(server: Server) -> bool:
    pairs = [f"{key}={text}" for key, text in {**server.env, **server.headers}.items()]
    texts = [*pairs, " ".join([server.command or "", *server.args]), server.url or ""]
    texts = [WITH_DEFAULT.sub(lambda one: one[2] or f"${{{one[1]}}}", text) for text in texts]
    # A variable stands for the whole word, or the whole header, that it is in.
    plain = [re.sub(rf"\S*{VARIABLE.pattern}\S*", masking.MASK, text) for text in texts]
    plain = [text for text in plain if not re.fullmatch(r"[\w-]+=\w+ \*+", text)]
    rest = VARIABLE.sub(" ", " ".join(texts))
    return masking.mask_prose(rest) != rest or any(masking.mask(text) != text for text in plain)


def _obstacle(form: Mcp, fields: Any) -> str:
    """Why `portable` gives nothing."""
    plain = re.sub(
        re.escape(form.reference).replace("NAME", r"\w+"), "", json.dumps(fields, default=str)
    )
    plain = WITH_DEFAULT.sub("", plain) if form.has_defaults else plain
    if not isinstance(fields, dict) or not (fields.get("command") or fields.get(form.url)):
        return f"it has no command and no {form.url}"
    if odd := re.search(r"\$\{(?!\w+\})\w*\W?", plain):
        return f"not each harness can expand {odd[0]}...}}"
    return "one of its values is not a text"


def _server(form: Mcp, name: str, fields: Any) -> Server | str:
    if isinstance(fields, dict) and (fields.get("enabled") is False or fields.get("disabled")):
        return "it is turned off"
    server = servers.portable(form, fields)
    if server is None:
        return _obstacle(form, fields)
    if not re.fullmatch(spec.NAME, name):
        return "some harnesses take only letters, digits, - and _ in a name. Rename it"
    if _holds_secret(server):
        return "it seems to hold a secret. Put a variable in the place of the value"
    return server


def _found(form: Mcp, file: str, name: str, fields: Any, earlier: list[Found]) -> Found:
    server = _server(form, name, fields)
    for old in (one.entry for one in earlier if one.name == name):
        if isinstance(old, Server) and isinstance(server, Server):
            server = old if servers.is_like(form, old, fields) else server
    rest = () if isinstance(server, str) else servers.other_settings(form, fields)
    readers = [harness for harness, one in sources.all_surfaces().items() if file in one.mcp.files]
    return Found(name, file, server, rest, (*form.key, name), readers)


def _entries(root: str, form: Mcp, notes: list[str]) -> Iterator[tuple[str, str, Any]]:
    for file in form.files:
        try:
            top, listed = documents.read(root, file, form.key)
        except ValueError as error:
            notes.append(left("each server", file, str(error)))
            continue
        for stray in sorted(top.keys() & {"mcpServers", "servers"} - {*form.key}):
            notes.append(left(f'"{stray}"', file, f'its harness reads only "{".".join(form.key)}"'))
        record = sources.owned(root).get(places.real_name(root, file))
        ours = {entry.path[-1] for entry in record.entries} if record else set()
        yield from ((file, name, fields) for name, fields in listed.items() if name not in ours)


def _adapted(form: Mcp, file: str, name: str, fields: Any) -> tuple[str, Any, list[str]]:
    """From a file that sync never writes, so the name can change. A question becomes a variable."""
    text, changes = json.dumps(fields), []
    for asked in dict.fromkeys(re.findall(r"\$\{input:([\w.-]+)\}", text)):
        variable = re.sub(r"\W|^(?=\d)", "_", asked).upper()
        text = text.replace(f"${{input:{asked}}}", f"${{{variable}}}")
        changes.append(f"set {variable} for the MCP server {name}: only {file} can ask for it.")
    if (short := as_name(name.removesuffix("/mcp").rpartition("/")[2])) != name:
        changes.append(f"the MCP server {name} of {file} is now {short}.")
    return short, json.loads(text), changes


def collect(root: str) -> Proposal:
    surfaces, notes = sources.all_surfaces().values(), list[str]()
    found: list[Found] = []
    forms = dict.fromkeys(surface.mcp for surface in surfaces)
    for form in sorted(forms, key=lambda form: not form.has_defaults):  # the fullest is the first
        for entry in _entries(root, form, notes):
            found.append(_found(form, *entry, found))
    for form in (form for surface in surfaces for form in surface.other_mcp):
        for file, name, fields in _entries(root, form, notes):
            short, adapted, changes = _adapted(form, file, name, fields)
            one = _found(form, file, short, adapted, found)
            rivals = [old.file for old in found if old.name == one.name and old.entry != one.entry]
            if isinstance(one.entry, str):
                notes.append(left(name, file, one.entry))
            elif rivals:
                notes.append(left(name, file, f"{rivals[0]} has another server of that name"))
            else:
                found.append(one)
                notes += changes
    taken = agreed("MCP server", found, "mcp")
    return taken._replace(notes=[*taken.notes, *notes])
