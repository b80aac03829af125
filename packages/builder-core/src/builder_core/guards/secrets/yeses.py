"""The findings that the person has let go out. A hold keeps their ids, and is never deleted."""

from __future__ import annotations

from builder_core.guards.secrets.findings import Finding
from builder_core.harness import registry
from builder_core.ledger import holds, store
from builder_core.system import cache


def still_open(
    found: list[Finding], repository: str | None, *, in_call: bool = False
) -> list[Finding]:
    """`in_call` is for a git gate, which runs before a harness reports a yes at its prompt."""
    if not found:
        return []
    try:
        with store.reading() as db:
            rows = holds.with_findings(db)
    except store.UnavailableError:
        return found
    in_call = in_call and any(registry.marked())
    covered = {
        id
        for hold, has_yes, call in rows
        if has_yes or (in_call and call and cache.read("in-flight", call) is not None)
        for place, ids in hold.about["findings"]
        if place == repository
        for id in ids
    }
    return [finding for finding in found if finding.id not in covered]
