"""The one line after a call that destroyed something from before the turn."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.harness.events import Event
from builder_core.soul import command
from builder_core.system import cache, paths
from builder_core.text.quoting import one_line
from builder_core.undo import catalog, model, recent, save, turn
from builder_core.undo.model import Entry, Save

_MOST_NAMES = 3


def _load(id: str) -> Save | None:
    try:
        return catalog.load(id) if id else None
    except BuilderError:  # it was pruned or forgotten, so it is no way back
        return None


def _name(entry: Entry, root: str) -> str:
    if entry.kind in (model.STASH, model.BRANCH):
        return one_line(f"the {entry.kind} {entry.path}", 80)
    path = os.path.relpath(entry.path, root) if paths.is_within(entry.path, root) else entry.path
    return one_line(path, 80)


def lines(event: Event, ids: list[str], newer: set[str]) -> tuple[str, str]:
    """`newer` has the paths that this turn wrote. Such a file can still hold earlier work."""
    state = cache.load(turn.GROUP, event.session_key())
    start, told = _load(state.get("save", "")), set(state.get("told", ()))
    before = {entry.path: entry for entry in start.entries} if start else {}

    def is_earlier(entry: Entry) -> bool:
        then = before.get(entry.path)
        return entry.path not in newer or then == entry or bool(then and entry.path not in told)

    lost = {
        each: entries
        for each in filter(None, map(_load, ids))
        if (entries := [e for e in save.lost(each) if e.kind != model.FOLDER and is_earlier(e)])
    }
    if not lost:
        return "", ""
    for each, entries in lost.items():
        recent.note(each, entries)
    again = {entry.path for entries in lost.values() for entry in entries} & before.keys()
    if again:
        cache.save(turn.GROUP, event.session_key(), {**state, "told": sorted(told | again)})
    names = list({_name(e, each.root): 0 for each, entries in lost.items() for e in entries})
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    what = f"{', '.join(names[:_MOST_NAMES])}{more}"

    def line(builder: str) -> str:
        ways = " && ".join(f"{builder} undo {each.id}" for each in lost)
        return (
            f"builder: that call removed or replaced earlier work: {what}. To get it back: `{ways}`"
        )

    advice = "If the person did not ask for that loss, restore it and tell them."
    return f"{line(command.for_agent(event.harness, event.cwd))}. {advice}", line("builder")
