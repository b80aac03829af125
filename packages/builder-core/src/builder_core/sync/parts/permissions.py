"""Give each permission to each harness: in its own form, or through builder's hook, or both."""

from __future__ import annotations

import json
import re

from builder_core.guards import permissions
from builder_core.guards.permissions import Limit
from builder_core.harness import registry
from builder_core.harness.surface import Permissions
from builder_core.sync import permission_forms as forms
from builder_core.sync import places
from builder_core.sync.projection import Projection
from builder_core.sync.wants import Entry

_HEADER = "# `builder sync` writes this file, from the permissions in builder.json.\n"
_PREFIX = re.compile(r"((?:[\w@%+=:,./~-]+ )+)\*")


def _found(out: Projection, form: Permissions) -> list[tuple[forms.Native, bool]]:
    """Each entry that has an effect, and whether it is the person's own."""
    found = []
    for file in forms.own_files(out.root, form):
        record = out.owned.get(places.real_name(out.root, file))
        ours = {(*owned.path, owned.mark) for owned in record.entries} if record else set()
        try:
            entries = forms.read(form, places.text(out.root, file) or "")
            staying = {one.limit for one in forms.read(form, out.text(file))}
        except forms.UNREADABLE:
            continue  # if builder writes to that file, its edit names the fault
        for one in (one for one in entries if not one.is_idle):
            is_ours = ours & {(*one.place[:2], one.text), (*one.place, "")}
            found.append((one, one.limit in staying and not is_ours))
    return found


def _theirs(out: Projection, form: Permissions) -> set[Limit]:
    return {one.limit for one, is_theirs in _found(out, form) if is_theirs}


def _in_lists(out: Projection, form: Permissions, limits: list[Limit]) -> list[Limit]:
    theirs, tools = _theirs(out, form), {kind: tool for tool, kind in form.tools}
    for limit in (limit for limit in limits if limit not in theirs):
        text = f"{tools[limit.kind]}({limit.pattern})"
        want = out.want(places.in_use(out.root, form.files), "json")
        want.entries.append(Entry((form.key, limit.effect), text, mark=text))
    return limits


def _fits(limit: Limit, found: list[tuple[forms.Native, bool]], table: list[int]) -> bool:
    """The last entry that matches wins. So this one must weaken none, and none must undo it."""
    place = next((n for n in table if found[n][0].limit.pattern == limit.pattern), table[-1] + 1)
    for index, (other, is_theirs) in enumerate(found):
        effect = other.limit.effect
        if is_theirs and effect != limit.effect and forms.can_overlap(limit, other.limit):
            is_same_key = index == place and index in table
            if is_same_key or effect == ("deny" if index < place else "allow"):
                return False
    return limit.kind == "commands" and not re.search("[?{]", limit.pattern)


def _in_table(out: Projection, form: Permissions, limits: list[Limit]) -> list[Limit]:
    """Only a table that is there: a new one would replace the person's setting for that tool."""
    (tool,), found = dict(form.tools), _found(out, form)
    table = [n for n, (one, _) in enumerate(found) if one.place[:2] == (form.key, tool)]
    denied = [limit for limit in limits if limit.effect == "deny"]
    taken = [
        limit
        for limit in (limits if table else ())
        if _fits(limit, found, table)
        and (limit in denied or not any(forms.can_overlap(limit, other) for other in denied))
    ]
    theirs = _theirs(out, form)
    for limit in (limit for limit in taken if limit not in theirs):
        want = out.want(places.in_use(out.root, form.files), "json")
        want.entries.append(Entry((form.key, tool, limit.pattern), limit.effect))
    return [limit for limit in limits if limit in taken or limit in theirs]


def _as_prefixes(out: Projection, form: Permissions, limits: list[Limit]) -> list[Limit]:
    theirs = _theirs(out, form)
    taken = [one for one in limits if one.kind == "commands" and _PREFIX.fullmatch(one.pattern)]
    rules = [
        f"prefix_rule(pattern={json.dumps(limit.pattern.split()[:-1], ensure_ascii=False)}, "
        f'decision="{forms.DECISIONS[limit.effect]}")\n'
        for limit in taken
        if limit not in theirs
    ]
    if rules:
        out.file(form.files[0], _HEADER + "".join(rules))
    return taken


_WRITERS = {"lists": _in_lists, "table": _in_table, "prefixes": _as_prefixes}


def project(out: Projection) -> None:
    limits = [Limit(*row) for row in out.spec.permissions.rows()]
    held: dict[Limit, list[str]] = {}
    for harness, surface in out.surfaces.items() if limits else ():
        form = surface.permissions
        native = _WRITERS[form.shape](out, form, limits) if form and form.is_written else []
        if form and form.is_whole:
            continue
        if "pre-tool" not in surface.hooks.blocks:
            out.note(harness, "The permissions are left out, because no hook can stop a call.")
            continue
        if not registry.has_plugin(harness) and any(one.effect == "ask" for one in limits):
            out.note(harness, "It cannot ask, so each ask entry denies the call.")
        out.held_on.add(harness)
        for limit in limits:
            is_shared = limit.effect == "ask" and limit in native
            held.setdefault(limit, []).append(harness + permissions.SHARED * is_shared)
    if held:
        out.file(permissions.FILE, permissions.text(held))
