"""`builder run-hook`: what the hook entries from `builder sync` call."""

from __future__ import annotations

import argparse
import os
import sys

from builder_core.basics import files, payload, registry, surface
from builder_core.basics.errors import BuilderError
from builder_core.basics.events import Verdict
from builder_core.commands import output


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("harness", help="the harness whose file has the entry")
    parser.add_argument("event", choices=surface.EVENTS)
    parser.add_argument("name", help="the hook's name in builder.json")
    parser.add_argument("--tool", choices=surface.TOOLS, help="default: each tool")
    parser.add_argument(
        "--timeout", type=output.count, default=30, metavar="SECONDS", help="default: 30"
    )
    parser.add_argument("--run", dest="script", required=True, metavar="COMMAND", help="shell text")
    parser.add_argument("--root", default=".", help="the repository's root")


def _has_own_entry(root: str, harness: str, options: argparse.Namespace) -> bool:
    path = os.path.join(root, registry.part(harness, "surface").SURFACE.hooks.file)
    mark = surface.hook_mark(harness, options.event, options.name)
    return os.path.isfile(path) and payload.dumps(mark)[1:-1] in files.read(path)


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
    event = adapter.parse(options.event, fields)
    event.harness, event.cwd = adapter.NAME, event.cwd or os.getcwd()
    known = adapter if registry.has_part(adapter.NAME, "surface") else wired
    is_repeat = known is not wired and _has_own_entry(root, known.NAME, options)
    if not is_repeat and options.tool in (None, event.tool.kind):
        from builder_core.habits.team import hooks

        form = registry.part(known.NAME, "surface").SURFACE.hooks
        verdict = hooks.run(event, form, root, options.name, options.script, options.timeout)
    if verdict.notice:  # for a harness whose answer has no place for it
        print(verdict.notice, file=sys.stderr)
    if answer := adapter.render(event, verdict):
        print(answer)
    return 0
