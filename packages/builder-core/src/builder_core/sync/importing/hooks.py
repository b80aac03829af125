"""The hooks that the harnesses' files hold."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

from builder_core.harness.surface import Hooks
from builder_core.sync import sources
from builder_core.sync.importing.found import Found, Proposal, agreed
from builder_core.sync.parts import hooks
from builder_core.sync.spec import Hook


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


def _hooks(root: str, harness: str, form: Hooks) -> Iterator[Found]:
    for event, handler in hooks.handlers(root, form):
        name, hook = _hook(root, form, event, handler)
        yield Found(name, form.file, hook, place=handler["place"], readers=[harness])


def collect(root: str) -> Proposal:
    surfaces = sources.all_surfaces().items()
    found = (one for name, surface in surfaces for one in _hooks(root, name, surface.hooks))
    return agreed("hook", found, "hooks")
