"""How a check fails."""

from __future__ import annotations

from builder_core.errors import BuilderError


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise BuilderError(otherwise, "Upgrade builder. If that does not help, report this table.")


def expect_count(text: str, part: str, wanted: int, what: str) -> None:
    found = text.count(part)
    expect(found == wanted, f"The request holds {what} {found} times, not {wanted}.")
