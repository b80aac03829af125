"""The harnesses' folders of rules, subagents or commands. Each becomes a source where it is."""

from __future__ import annotations

from builder_core.errors import BuilderError
from builder_core.sync import pages, plan, sources
from builder_core.sync.importing.found import Proposal, left

_PER_LINE = 6


def collect(kind: str, root: str) -> Proposal:
    surfaces, owned = sources.all_surfaces(), plan.records(root)
    known = (one for form in pages.forms(surfaces, kind) for one in form.sources)
    taken, notes, seen = [], [], set(owned)
    for folder in sorted(set(known)):
        try:
            found = [
                one for one in pages.read(root, kind, folder, surfaces) if one.file not in seen
            ]
        except BuilderError as error:
            notes.append(left(f"the {kind}", folder, str(error.cause).rstrip(".")))
            continue
        seen |= {page.file for page in found}
        taken += [folder] if any(not page.fault for page in found) else []
        for why, some in pages.faults(found).items():
            names = [file.removeprefix(f"{folder}/") for file in some]
            rows = (names[n : n + _PER_LINE] for n in range(0, len(names), _PER_LINE))
            notes += [left(", ".join(row), folder, why) for row in rows]
    return Proposal(taken[0] if len(taken) == 1 else taken, notes)
