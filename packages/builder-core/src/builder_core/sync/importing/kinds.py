"""The table of collectors. A new kind of thing needs a module and one row here."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from builder_core.harness.surface import PAGES
from builder_core.sync import handover, spec_file
from builder_core.sync.importing import guidance, hooks, pages, permissions, servers, skills
from builder_core.sync.importing.found import Proposal
from builder_core.text.quoting import one_line


class Kind(NamedTuple):
    #: In a question: "Import these ...".
    title: str
    #: Gets the repository's root. It reads, and never writes or runs.
    collect: Callable[[str], Proposal]


#: By the key in builder.json.
KINDS = {
    "mcp": Kind("MCP servers", servers.collect),
    "hooks": Kind("hooks", hooks.collect),
    "guidance": Kind("instructions", guidance.collect),
    **{kind: Kind(kind.replace("_", " "), partial(pages.collect, kind)) for kind in PAGES},
    "permissions": Kind("permissions", permissions.collect),
    "skills": Kind("skills", skills.collect),
}


def proposals(root: str) -> dict[str, Proposal]:
    return {key: kind.collect(root) for key, kind in KINDS.items()}


def collect(
    root: str, found: dict[str, Proposal] | None = None
) -> tuple[dict[str, Any], list[str]]:
    """The fields for builder.json, and a line for each entry that it leaves where it is."""
    found = proposals(root) if found is None else found
    notes = (one_line(note, 400) for proposal in found.values() for note in proposal.notes)
    return {key: proposal.value for key, proposal in found.items()}, list(dict.fromkeys(notes))


def hand_over(root: str, found: dict[str, Proposal], written: dict[str, Any]) -> None:
    """Each thing that builder.json now holds as it was found, also from an earlier `init`."""
    proposed = {key: proposal.value for key, proposal in found.items()}
    handed = [
        one
        for proposal in found.values()
        for one in proposal.handed
        if handover.source_hash(written, one.source) == handover.source_hash(proposed, one.source)
    ]
    handover.leave(root, spec_file.parse(written, spec_file.NAME), handed)
