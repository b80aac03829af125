"""Each MCP server in a harness's own form, and back. A variable's value is never read."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from builder_core.harness.surface import Mcp
from builder_core.sync import places
from builder_core.sync.projection import Projection
from builder_core.sync.spec import VARIABLE, WITH_DEFAULT, Server
from builder_core.sync.wants import Entry

_BEARER = re.compile(f"Bearer {VARIABLE.pattern}")


class LossError(Exception):
    """The harness cannot be given this server. The message says why."""


def _text(form: Mcp, text: str, place: str) -> str:
    found = VARIABLE.search(text)
    if found and not form.reference:
        raise LossError(f"it cannot expand {found[0]} in {place}")
    opening = form.reference.partition("NAME")[0]
    if opening and opening in VARIABLE.sub("", WITH_DEFAULT.sub("", text)):
        raise LossError(f"it would expand the text {opening} in {place}")
    return VARIABLE.sub(lambda variable: form.reference.replace("NAME", variable[1]), text)


def _stdio(form: Mcp, server: Server) -> dict[str, Any]:
    words = [_text(form, word, "the command") for word in (server.command or "", *server.args)]
    named = [key for key, text in server.env.items() if form.env_names and text == f"${{{key}}}"]
    env = {k: _text(form, text, f"env.{k}") for k, text in server.env.items() if k not in named}
    start = {"command": words[0], form.args: words[1:]} if form.args else {"command": words}
    return {**dict(form.stdio), **start, form.env: env, form.env_names: named}


def _http(form: Mcp, server: Server) -> dict[str, Any]:
    if (fixed := form.sse if server.sse else form.http) is None:
        raise LossError("it has no SSE transport")
    fields: dict[str, Any] = {**dict(fixed), form.url: _text(form, server.url or "", "the URL")}
    for key, text in server.headers.items():
        bearer = _BEARER.fullmatch(text) if key.lower() == "authorization" else None
        if bearer and form.bearer_name:
            fields[form.bearer_name] = bearer[1]
        elif (whole := VARIABLE.fullmatch(text)) and form.header_names:
            fields.setdefault(form.header_names, {})[key] = whole[1]
        else:
            fields.setdefault(form.headers, {})[key] = _text(form, text, f"headers.{key}")
    return fields


def _without_defaults(server: Server) -> Server:
    """An empty default is no loss: such a harness gives no text for a variable that is not set."""

    def plain(found: re.Match[str]) -> str:
        if found[2]:
            raise LossError(f"it has no form for the default of {found[1]}")
        return f"${{{found[1]}}}"

    return Server.model_validate_json(WITH_DEFAULT.sub(plain, server.model_dump_json()))


def native(form: Mcp, server: Server) -> dict[str, Any]:
    server = server if form.has_defaults else _without_defaults(server)
    fields = _stdio(form, server) if server.command else _http(form, server)
    return {key: value for key, value in fields.items() if value}


def portable(form: Mcp, fields: Any) -> Server | None:
    """None for an entry that builder.json cannot hold. Other settings of it are left out."""
    pattern = re.escape(form.reference).replace("NAME", r"(\w+)")

    def back(text: str) -> str:
        if WITH_DEFAULT.search(text) and not form.has_defaults:
            raise ValueError(text)  # here it is plain text, such as that of a shell
        text = text.replace(form.root, ".") if form.root else text
        return re.sub(pattern, r"${\1}", text) if pattern else text

    def table(key: str) -> dict[str, str]:
        return {name: back(text) for name, text in fields.get(key, {}).items()}

    try:
        if "command" in fields:
            words = fields["command"]
            words = [words, *fields.get(form.args, [])] if isinstance(words, str) else words
            named = {name: f"${{{name}}}" for name in fields.get(form.env_names, [])}
            command, *args = map(back, words)
            return Server(command=command, args=args, env={**table(form.env), **named})
        headers = table(form.headers)
        headers.update({key: f"${{{name}}}" for key, name in table(form.header_names).items()})
        if fields.get(form.bearer_name):
            headers["Authorization"] = f"Bearer ${{{fields[form.bearer_name]}}}"
        return Server(url=back(fields[form.url]), headers=headers, sse=fields.get("type") == "sse")
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


def _rest(form: Mcp, fields: dict[str, Any]) -> dict[str, Any]:
    known = {"type", "command", form.args, form.env, form.env_names, form.url}
    known |= {form.headers, form.header_names, form.bearer_name}
    return {key: value for key, value in fields.items() if key not in known}


def other_settings(form: Mcp, fields: dict[str, Any]) -> list[str]:
    """Those that `portable` leaves out."""
    return [key for key, value in _rest(form, fields).items() if value and key != "enabled"]


def is_like(form: Mcp, server: Server, theirs: object) -> bool:
    """Whether their entry says all of this server that its form can say."""
    try:
        return portable(form, theirs) in (server, portable(form, native(form, server)) or server)
    except LossError:
        return False


def project(out: Projection) -> None:
    for harness, surface in out.surfaces.items():
        form = surface.mcp
        file = places.in_use(out.root, form.files)
        for name, server in out.spec.mcp.items():
            try:
                fields = native(form, server)
            except LossError as loss:
                out.note(harness, f"The MCP server {name} is left out, because {loss}.")
                continue
            want = out.want(file, "toml" if file.endswith(".toml") else "json")
            want.header = form.header
            like = partial(is_like, form, server)
            yields = name in out.setup.pack_servers
            path, rest = (*form.key, name), partial(_rest, form)
            want.entries.append(Entry(path, fields, is_like=like, yields=yields, rest_of=rest))
