"""The hooks that the harnesses' files hold. One job that several files keep becomes one hook."""

from __future__ import annotations

import itertools
import os
import re

from builder_core.harness import registry
from builder_core.harness.surface import TOOLS
from builder_core.sync import sources
from builder_core.sync.handover import Handed
from builder_core.sync.importing import hook_entries
from builder_core.sync.importing.found import Proposal, as_name, left
from builder_core.sync.importing.hook_entries import Kept
from builder_core.sync.parts.hook_calls import names, travels
from builder_core.sync.spec import Hook

_SCRIPT = re.compile(rf"([\w.@-]+?){sources.SCRIPT_END}(?![\w.-])")


def _label(one: Kept) -> str:
    """Its last script, or the first words of a command with no script."""
    scripts = [found[1] for found in _SCRIPT.finditer(one.plain)]
    first = [os.path.basename(word) for word in re.findall(r"[\w./-]+", one.plain)[:2]]
    is_short = len(one.plain.split()) <= 6
    words = scripts[-1:] or [w for w in first[: 1 + is_short] if w[:1].isalpha()] or ["hook"]
    return as_name("-".join(words))[:40]


def _call(one: Kept) -> list[str]:
    """What a copy of the command for another harness keeps: no folder, and no harness's name."""
    words = [os.path.basename(word) for word in re.sub("[\"']", "", one.plain).split()]
    words = list(itertools.dropwhile(sources.LAUNCHER.fullmatch, words)) or words
    bare = (re.sub(f"{sources.SCRIPT_END}$", "", word) for word in words)
    harness = re.compile(rf"(-(.*[-=])?)?({'|'.join(registry.names())})([-_]cli)?", re.I)
    return [word for word in bare if not harness.fullmatch(word)]


def _event(hook: Hook) -> str:
    habits = registry.scripts(hook.written_for or "")
    return (habits.MORE_EVENTS if habits else {}).get(hook.on, hook.on).lower()


def _tools(hook: Hook) -> set[str]:
    """Each name in its matcher, and each kind of tool that such a name or its event means."""
    listed = {name.lower() for name in names(hook.matcher or "")} - {""}
    matchers = (pair for s in sources.all_surfaces().values() for pair in s.hooks.matchers.items())
    kinds = {kind for kind, own in matchers if listed & names(own.lower())}
    return listed | kinds | {kind for kind in TOOLS if kind in hook.on.lower()}


def _is_twin(job: list[tuple[Kept, Hook]], one: Kept, hook: Hook) -> bool:
    first, its_hook = job[0]
    if any(kept.harness == one.harness and other != hook for kept, other in job):
        return False
    if _call(first) != _call(one) or _event(its_hook) != _event(hook):
        return False
    tools = _tools(its_hook), _tools(hook)
    return not all(tools) or bool(tools[0] & tools[1]) or not _event(hook).endswith("-tool")


def _free_name(label: str, event: str, taken: dict[str, object]) -> str:
    longer = as_name(f"{label}-{event[:20]}")
    choices = itertools.chain([label, longer], (f"{longer[:58]}-{n}" for n in itertools.count(2)))
    return next(name for name in choices if name not in taken)


def collect(root: str) -> Proposal:
    surfaces, notes = sources.all_surfaces(), []
    jobs: list[list[tuple[Kept, Hook]]] = []
    for harness, surface in surfaces.items():
        for one in hook_entries.read(root, harness, surface.hooks):
            if isinstance(one.hook, str):
                name = f"the {one.event} hook {_label(one)}" if one.plain else f"a {one.event} hook"
                notes.append(left(name if one.event else "each hook", one.file, one.hook))
            elif job := next((job for job in jobs if _is_twin(job, one, one.hook)), None):
                job.append((one, one.hook))
            else:
                jobs.append([(one, one.hook)])
    taken: dict[str, object] = {}
    handed = []
    own_ways: dict[str, list[str]] = {}
    for job in jobs:
        first, hook = job[0]
        name = _free_name(_label(first), hook.on, taken)
        taken[name] = hook.model_dump(exclude_unset=True)
        # A guest with its own entry runs both, until the runner is there to tell who calls.
        own = set() if travels(hook) else {one.harness for one, _ in job}
        for one, _ in job:
            guests = [n for n in surfaces.keys() - own if one.file in surfaces[n].hooks.borrowed]
            handed.append(Handed(one.file, one.place, ("hooks", name), [one.harness], guests))
            if one.harness != first.harness:
                own_ways.setdefault(one.file, []).append(name)
    notes += [
        f"{file} keeps its own form of {', '.join(same)}, until you edit that in builder.json."
        for file, same in own_ways.items()
    ]
    return Proposal(taken, notes, handed)
