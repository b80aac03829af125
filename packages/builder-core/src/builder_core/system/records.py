"""A record that can change, for the paths that have no time to import dataclasses or typing."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Same = TypeVar("Same", bound="Record")


class Record:
    """A subclass's `__init__` keeps each argument under the argument's name."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"

    def replace(self: Same, **changes: object) -> Same:
        """A shallow copy, with the changes."""
        return type(self)(**{**vars(self), **changes})
