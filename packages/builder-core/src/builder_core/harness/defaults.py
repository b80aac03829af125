"""Members of the contract for a harness that has nothing of its own there.

An adapter names each one that it takes: `confirm = defaults.confirm`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.harness.companions import Companion

SERVICE_WORDS: frozenset[str] = frozenset()


def older_state_folder() -> str | None:
    return None


def companions(project: str) -> dict[str, Companion]:
    return {}
