"""What builder wants in one file, and how a file can differ from that."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

Kind = Literal["json", "toml", "block", "file"]
#: The state of an entry that gives way. A plan reports it as a note, and not as drift.
OVERRIDDEN = "overridden"
#: `builder team status` lists each note of the form "Your own X wins over the pack's".
WINS = "wins over the pack's"
MERGE_CONFLICT = "it has a merge conflict"


@dataclass(frozen=True)
class Entry:
    """One member of an object or, with a `mark`, one item of a list."""

    path: tuple[str, ...]
    value: Any
    #: A text that only this item holds.
    mark: str = ""
    #: Whether the person's own member of that name does the same job.
    is_like: Callable[[Any], bool] | None = None

    #: The person's own member of that name wins, even if it differs.
    yields: bool = False

    #: The settings of an imported member that builder.json has no field for.
    rest_of: Callable[[Any], dict[str, Any]] | None = None

    def after(self, imported: object) -> Entry:
        """As it stands in the place of an imported member."""
        if self.rest_of is None or not isinstance(imported, dict):
            return self
        return replace(self, value={**self.value, **self.rest_of(imported)})

    def clash(self, file: str, theirs: object) -> list[Drift]:
        """What it means that the person has a member of this name."""
        if theirs == self.value or (self.is_like and self.is_like(theirs)):
            return []
        return [Drift(OVERRIDDEN if self.yields else "conflict", file, ".".join(self.path))]


@dataclass
class Want:
    kind: Kind
    entries: list[Entry] = field(default_factory=list)
    #: Members that a JSON file needs at its top, as long as it has entries.
    header: tuple[tuple[str, object], ...] = ()
    #: The body of a block, or the content of a whole file.
    body: str | None = None
    is_executable: bool = False
    #: It is this clone's alone: git must ignore it.
    is_private: bool = False


class Drift(NamedTuple):
    #: "missing", "stale", "orphaned", "hand-edited", "malformed", "conflict" or "script-gone"
    state: str
    path: str
    #: The entry, or the cause.
    detail: str = ""

    def text(self) -> str:
        return f"{self.state}: {self.path}" + (f" ({self.detail})" if self.detail else "")


class Note(NamedTuple):
    """A loss in translation, or a warning. It does not stop the run."""

    harness: str | None
    text: str


def state(recorded: str | None, actual: str | None, wanted: str | None) -> str | None:
    """For something of builder's own, from three hashes. None if it needs no change."""
    if actual == wanted:
        return None
    if actual is None:
        return "missing"
    if actual != recorded:
        return "hand-edited"
    return "orphaned" if wanted is None else "stale"
