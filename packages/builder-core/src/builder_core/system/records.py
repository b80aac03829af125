"""Records for code that must start fast. typing and dataclasses each cost about a bare start."""

from __future__ import annotations

from collections import namedtuple

__all__ = ["NamedTuple", "Record"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple, TypeVar

    Same = TypeVar("Same", bound="Record")
else:

    class _TupleMaker(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = list(body["__annotations__"])
            defaults = [body[field] for field in fields if field in body]
            if any(field in body for field in fields[: len(fields) - len(defaults)]):
                raise TypeError(f"In {name}, the fields with a default must come last.")
            made = namedtuple(name, fields, defaults=defaults)
            for key in body.keys() - fields:
                setattr(made, key, body[key])
            return made

    class NamedTuple(metaclass=_TupleMaker):
        """As typing's, for a module that has `from __future__ import annotations`."""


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
