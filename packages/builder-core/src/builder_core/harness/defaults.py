"""Members of the contract for a harness that has nothing of its own there.

An adapter names each one that it takes: `confirm = defaults.confirm`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from builder_core.harness.companions import Companion
    from builder_core.harness.events import Event, Tool

SERVICE_WORDS: frozenset[str] = frozenset()


def signs(fields: dict[str, Any]) -> bool:
    """No payload has a mark. Only the hook's `--harness` flag names the harness."""
    return False


def confirm(event: Event) -> None:
    """The payload has all that there is."""


def finished(event: Event, job: str) -> Tool | None:
    """No call outlives its post-tool event, or the harness does not show its end."""
    return None


def older_state_folder() -> str | None:
    return None


def companions(project: str) -> dict[str, Companion]:
    return {}
