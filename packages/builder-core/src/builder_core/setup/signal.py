"""One fact: yes, no or unknown, always with its cause."""

from __future__ import annotations

YES, NO, UNKNOWN = "yes", "no", "unknown"


class Signal:
    def __init__(self, state: str, cause: str, value: str | float | None = None) -> None:
        self.state = state
        self.cause = cause
        self.value = value
