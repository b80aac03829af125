"""The MCP servers and hooks that a repository's harness files hold now, for `builder init`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from builder_core.harness.surface import Hooks, Mcp
from builder_core.sync import places, sources, spec
from builder_core.sync.edits import toml_block
from builder_core.sync.parts import hooks, servers
from builder_core.sync.spec import VARIABLE, Hook, Server
from builder_core.text import jsonc, masking
from builder_core.text.quoting import one_line


class Found(NamedTuple):
    name: str
    file: str
    #: A text says why builder.json cannot hold it.
    entry: Server | Hook | str
    #: Its settings that builder.json has no field for.
    rest: Sequence[str] = ()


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
        try:
            text = places.text(root, file) or ""
            listed = toml_block.loads(text) if file.endswith(".toml") else jsonc.loads(text)
            for key in form.key:
                listed = listed.get(key, {})
            for name, fields in listed.items():
                server = _server(form, name, fields)
                rest = () if isinstance(server, str) else servers.other_settings(form, fields)
                yield Found(name, file, server, rest)
        except (ValueError, AttributeError, RecursionError):
            yield Found("each server", file, "the file does not parse")


def _hook(root: str, form: Hooks, event: str, handler: dict[str, Any]) -> tuple[str, Hook | str]:
    run = hooks.portable_command(form, handler["command"])
    script = sources.script(root, run)
    if script is None or not os.path.isfile(os.path.join(root, script)):
        return f"a hook at {event}", "it runs no script of this repository"
    name = re.sub(r"[^\w-]", "-", os.path.basename(script).partition(".")[0], flags=re.A)
    on = next((kind for kind, native in form.events.items() if native == event), None)
    tool = hooks.tool_of(form, handler)
    if on is None or (tool and tool not in form.matchers):
        return name, f"builder.json has no form for {event}" + (f" with {tool}" if on else "")
    given = {"on": on, "tool": tool, "run": run, "timeout": handler.get("timeout")}
    try:
        hook = Hook.model_validate({key: value for key, value in given.items() if value})
    except ValueError:
        return name, "builder.json has no form for it"
    return (name[:48] or "hook"), hook


def _hooks(root: str, form: Hooks) -> Iterator[Found]:
    for event, handler in hooks.handlers(root, form):
        name, hook = _hook(root, form, event, handler)
        yield Found(name, form.file, hook)


def _agreed(what: str, found: list[Found], notes: list[str]) -> dict[str, Any]:
    """Those on which all files agree. Each other one stays where it is."""
    taken = {}
    for name in dict.fromkeys(one.name for one in found):
        same = {one.file: one.entry for one in found if one.name == name}
        entries = [one.entry for one in found if one.name == name]
        usable = [entry for entry in entries if not isinstance(entry, str)]
        # sync adds nothing beside a person's own hook, but two servers cannot share a name.
        rivals = entries if what == "MCP server" else usable
        if usable and all(entry == usable[0] for entry in rivals):
            taken[name] = usable[0].model_dump(exclude_defaults=True)
            notes += [
                one_line(f"only {one.file} keeps {', '.join(one.rest)} of the {what} {name}.", 300)
                for one in found
                if one.name == name and one.rest
            ]
        elif usable:
            notes.append(f"conflict: the {what} {name} differs in {' and '.join(same)}. Not taken.")
        notes += [
            one_line(f"not taken: {name} in {file}, because {why}.")
            for file, why in same.items()
            if isinstance(why, str)
        ]
    return taken


def collect(root: str) -> tuple[dict[str, Any], list[str]]:
    """The fields for builder.json, and a line for each entry that it leaves where it is."""
    surfaces = sources.all_surfaces().values()
    mcp = [one for form in {s.mcp: 0 for s in surfaces} for one in _servers(root, form)]
    scripts = [one for surface in surfaces for one in _hooks(root, surface.hooks)]
    notes: list[str] = []
    fields = {"mcp": _agreed("MCP server", mcp, notes), "hooks": _agreed("hook", scripts, notes)}
    return fields, list(dict.fromkeys(notes))
