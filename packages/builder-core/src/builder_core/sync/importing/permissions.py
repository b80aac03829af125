"""The deny and ask entries that the harnesses' files hold. An allow entry is never spread."""

from __future__ import annotations

from collections.abc import Iterator

from builder_core.errors import BuilderError
from builder_core.guards.permissions import EFFECTS, Limit
from builder_core.harness.surface import Permissions
from builder_core.sync import permission_forms as forms
from builder_core.sync import places, sources, spec
from builder_core.sync.handover import Handed
from builder_core.sync.importing.found import Proposal, left


def _why_not(form: Permissions, limit: Limit, later: list[forms.Native]) -> str:
    if limit.effect not in EFFECTS:
        return "it is no deny or ask entry"
    if not limit.kind and form.shape != "lists":
        return "from this file, builder takes only a plain pattern for a command"
    if not limit.kind:
        return "it is no pattern for a command, a read or an edit"
    if limit.pattern == "*":
        return "it is a default for a whole tool"
    weaker = (one.limit for one in later if one.limit.effect not in ("deny", limit.effect))
    if form.shape == "table" and any(forms.can_overlap(limit, other) for other in weaker):
        return "a later entry makes an exception to it"
    try:
        kept = getattr(spec.Limits.model_validate({limit.kind: [limit.pattern]}), limit.kind)
    except ValueError:
        kept = []
    return "" if kept == [limit.pattern] else "builder.json has no form for its pattern"


def _of_file(root: str, form: Permissions, file: str) -> Iterator[forms.Native | str]:
    try:
        found = forms.read(form, places.text(root, places.real_name(root, file)) or "")
    except (BuilderError, *forms.UNREADABLE):
        yield left("each permission", file, "builder cannot read them")
        return
    if count := sum(one.limit.effect == "allow" for one in found):
        name = f"{count} allow {'entry' if count == 1 else 'entries'}"
        yield left(name, file, "builder never spreads what an agent may do")
    for index, one in enumerate(found):
        if one.limit.effect != "allow":
            why = _why_not(form, one.limit, found[index + 1 :])
            yield left(f"the permission {one.text}", file, why) if why else one
            if not why and all(same.is_idle for same in found if same.limit == one.limit):
                yield f"{one.text} in {file} had no effect. It now holds for each edit."


def collect(root: str) -> Proposal:
    found = [
        (harness, file, one)
        for harness, surface in sources.all_surfaces().items()
        if surface.permissions
        for file in forms.own_files(root, surface.permissions)
        for one in _of_file(root, surface.permissions, file)
    ]
    entries = [(harness, file, one) for harness, file, one in found if not isinstance(one, str)]
    taken: dict[str, dict[str, list[str]]] = {}
    for limit in dict.fromkeys(one.limit for _, _, one in entries):
        taken.setdefault(limit.effect, {}).setdefault(limit.kind, []).append(limit.pattern)
    notes = [one for _, _, one in found if isinstance(one, str)]
    notes += [
        f"{file} stays yours. To end one of its entries, remove it there too."
        for _, file, one in entries
        if not one.place
    ]
    handed = [
        Handed(file, one.place, ("permissions", *one.limit), [harness])
        for harness, file, one in entries
        if one.place
    ]
    return Proposal(taken, notes, handed)
