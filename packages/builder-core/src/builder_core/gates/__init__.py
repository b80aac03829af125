"""The git gates: checks that hold for every harness, and for people too."""

from __future__ import annotations

TYPE_CHECKING = False  # each commit starts two gates, and typing is slow to import
if TYPE_CHECKING:
    from typing import Any

#: How a gate asks git about the work that it judges.
IN_HOOK: dict[str, Any] = {"seconds": 120, "in_hook": True}
