"""What a collector finds, and what it proposes for `builder.json`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from builder_core.sync.handover import Handed
from builder_core.sync.spec import Part


class Found(NamedTuple):
    name: str
    file: str
    #: A text says why builder.json cannot hold it.
    entry: Part | str
    #: Its settings that builder.json has no field for.
    rest: Sequence[str] = ()
    #: As in `Handed`. With no readers, the entry stays the person's.
    place: tuple[str | int, ...] = ()
    readers: Sequence[str] = ()


class Proposal(NamedTuple):
    #: For the collector's key in builder.json. An empty one is left out.
    value: Any
    #: A line for each thing that stays where it is.
    notes: Sequence[str] = ()
    #: The entries and files that become builder's, if builder.json takes the value.
    handed: Sequence[Handed] = ()


def as_name(text: str) -> str:
    """The nearest name that builder.json takes."""
    return re.sub(r"[^\w-]+", "-", text, flags=re.A).lstrip("-")[:64] or "unnamed"


def left(name: str, file: str, why: str) -> str:
    return f"not taken: {name} in {file}, because {why}."


def agreed(what: str, found: Iterable[Found], key: str = "") -> Proposal:
    """Each name on which all files agree. Each other one stays where it is.

    `key` is the collector's key in builder.json.
    """
    by_name: dict[str, list[Found]] = {}
    for one in found:
        by_name.setdefault(one.name, []).append(one)
    taken, notes = {}, []
    for name, same in by_name.items():
        first = same[0].entry
        if isinstance(first, Part) and all(one.entry == first for one in same):
            taken[name] = first.model_dump(exclude_defaults=True)
            rests = ((one.file, ", ".join(one.rest)) for one in same if one.rest)
            notes += [f"only {file} keeps {rest} of the {what} {name}." for file, rest in rests]
        elif any(isinstance(one.entry, Part) for one in same):
            files = " and ".join(dict.fromkeys(one.file for one in same))
            notes.append(f"conflict: the {what} {name} differs in {files}. Not taken.")
        notes += [left(name, one.file, one.entry) for one in same if isinstance(one.entry, str)]
    ours = (one for name in taken for one in by_name[name] if one.readers)
    handed = [Handed(one.file, one.place, (key, one.name), one.readers) for one in ours]
    return Proposal(taken, notes, handed)
