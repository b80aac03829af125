"""`builder run-hook`: run one of a team's hook scripts, the same on each harness.

A plugin copy runs this, so it imports nothing else of sync, which needs pydantic.
"""

from __future__ import annotations

import argparse
import os
import re
import sys
from fnmatch import fnmatchcase
from typing import Any

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.harness import registry, surface
from builder_core.harness.events import Event, Tool, Verdict
from builder_core.sync import hook_script
from builder_core.system import files
from builder_core.text import payload

#: For `.builder/hook`: the harness is the script's own, so run the script directly.
_RUN_IT_YOURSELF = 3


def _is_for(wanted: str | None, tool: Tool) -> bool:
    if not wanted or "/" not in wanted:
        return wanted in (None, tool.kind) or (wanted == "read" and bool(tool.reads))
    # One harness names no server, and one gives each hyphen as an underscore.
    texts = (*wanted.split("/", 1), tool.server, tool.name)
    server, name, its_server, its_name = (text.lower().replace("-", "_") for text in texts)
    is_there = not its_server or fnmatchcase(its_server, server)
    return tool.kind == "mcp" and is_there and fnmatchcase(its_name, name)


def _tool(text: str) -> str:
    if text not in surface.TOOLS and not re.fullmatch(surface.NAMED_TOOL, text):
        raise argparse.ArgumentTypeError(f"give one of {', '.join(surface.TOOLS)} or SERVER/TOOL")
    return text


def _payloads(event: Event, root: str, options: argparse.Namespace) -> list[dict[str, Any]]:
    if not options.written_for:
        is_wanted = _is_for(options.tool, event.tool)
        return [hook_script.payload_of(event, root, options.tool == "read")] if is_wanted else []
    habits, own = registry.scripts(options.written_for), registry.surface(options.written_for)
    if not (habits and own):
        raise BuilderError(
            f"builder cannot give the payload of {options.written_for!r}.",
            "Install its adapter package, or upgrade builder.",
        )
    on = options.on or own.hooks.events[event.kind]
    try:
        return habits.payloads(event, on, options.matcher, root)
    except re.error as error:
        raise BuilderError(f"The matcher is no pattern: {error}.", "Correct it.") from error


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("harness", help="the harness whose file has the entry")
    parser.add_argument("event", choices=surface.EVENTS)
    parser.add_argument("name", help="the hook's name in builder.json")
    parser.add_argument("--tool", type=_tool, help="as in builder.json. Default: each tool")
    parser.add_argument("--written-for", metavar="HARNESS", help="whose payload the script reads")
    parser.add_argument("--on", metavar="EVENT", help="that harness's own name of the event")
    parser.add_argument("--matcher", default="", help="that harness's own matcher")
    parser.add_argument(
        "--not-for", action="append", default=[], metavar="HARNESS", help="it has its own entry"
    )
    parser.add_argument(
        "--timeout", type=output.count, default=30, metavar="SECONDS", help="default: 30"
    )
    parser.add_argument("--run", dest="script", required=True, metavar="COMMAND", help="shell text")
    parser.add_argument("--root", default=".", help="the repository's root")


def _has_own_entry(path: str, harness: str, options: argparse.Namespace) -> bool:
    mark = surface.hook_mark(harness, options.event, options.name)
    is_wired = os.path.isfile(path) and payload.dumps(mark)[1:-1] in files.read(path)
    return is_wired or harness in options.not_for


def run(options: argparse.Namespace) -> int:
    (wired,) = registry.select([options.harness], needs_plugin=False)
    try:
        fields = payload.decode(sys.stdin.buffer.read())
    except ValueError as error:
        raise BuilderError(
            f"The hook {options.name} got no payload: {error}.", "Give the harness's JSON on stdin."
        ) from error
    adapter = registry.sender(wired, fields) or wired
    root, verdict = os.path.realpath(options.root), Verdict()
    is_its_own = adapter.NAME == wired.NAME == options.written_for
    if is_its_own and not hook_script.lacks_pack(options.script, root):
        return _RUN_IT_YOURSELF
    event = adapter.parse(options.event, fields)
    event.harness, event.cwd = adapter.NAME, event.cwd or os.getcwd()
    known = adapter if registry.has_part(adapter.NAME, "surface") else wired
    if not (found := registry.surface(known.NAME)):
        raise BuilderError(f"{known.TITLE} has no project files.", "Name another harness.")
    form, path = found.hooks, os.path.join(root, found.hooks.file)
    is_repeat = known is not wired and _has_own_entry(path, known.NAME, options)
    if options.name == surface.PERMISSIONS_HOOK and not is_repeat:
        from builder_core.guards import permissions

        verdict = permissions.answer(event, wired.NAME, root)
    elif not is_repeat:
        habits = registry.scripts(options.written_for or "")
        script = hook_script.Script(options.name, options.script, options.timeout, habits)
        verdict = hook_script.verdict(event, form, root, script, _payloads(event, root, options))
    if verdict.notice:  # for a harness whose answer has no place for it
        print(verdict.notice, file=sys.stderr)
    if answer := adapter.render(event, verdict):
        print(answer)
    return 0
