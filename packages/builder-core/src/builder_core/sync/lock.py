"""Which parts of which files are builder's own.

A file that git ignores is in the local lock, and each other file is in the committed one. So a
teammate's clone knows the same owners, and nothing personal reaches a commit.
"""

from __future__ import annotations

import json
import re
from typing import Annotated, Any, Literal, Optional

from pydantic import BaseModel, Field

from builder_core.errors import BuilderError
from builder_core.sync.edits.json_layout import Layout
from builder_core.sync.wants import Kind
from builder_core.text import jsonc
from builder_core.text.synced import LOCAL as LOCAL
from builder_core.text.synced import LOCAL_FOLDER as LOCAL_FOLDER
from builder_core.text.synced import of_text as of_text

SHARED = ".builder/sync.json"
#: One conflict of a merge, with its two sides.
CONFLICT = re.compile(r"(?ms)^<{7} [^\n]*\n(.*?)^(?:\|{7}.*?^)?={7}\r?\n(.*?)^>{7} [^\n]*\n")
Commit = Annotated[str, Field(pattern="^[0-9a-f]{40}$")]


class Owned(BaseModel):
    path: tuple[str, ...]
    mark: str = ""
    hash: str


class Record(BaseModel):
    kind: Kind
    #: builder made the file, so it deletes the file when nothing else is in it.
    created: bool = False
    hash: Optional[str] = None
    #: The hash that a formatter's rewrite leaves the same.
    shape: Optional[str] = None
    #: The hash on the other side of a merge.
    their_hash: Optional[str] = Field(default=None, exclude=True)
    entries: list[Owned] = []
    #: The objects and lists that builder added to hold its entries, and the header's members.
    containers: list[tuple[str, ...]] = []
    header: list[str] = []
    #: The lists of texts, and the containers on one line, that had Prettier's layout before.
    laid_out: list[tuple[str, ...]] = []


class Cut(BaseModel):
    """What it takes to put an imported entry, or a whole file, back."""

    #: One character for each byte that went.
    raw: str = Field(pattern="^[\\x00-\\xff]*$")
    #: How many characters were before it, are in its place, and were after it.
    before: int = 0
    size: int = 0
    after: int = 0
    #: The hash of the few characters before it, which finds the place in a changed file.
    lead: str = ""
    #: The entry as JSON, for a file that has changed around that place.
    entry: str = "null"
    is_executable: bool = False

    @staticmethod
    def of(text: str, value: object = None, **fields: Any) -> Cut:
        raw = text.encode("utf-8", "surrogateescape").decode("latin-1")
        return Cut(raw=raw, entry=json.dumps(value), **fields)

    def removed(self) -> str:
        return self.raw.encode("latin-1").decode("utf-8", "surrogateescape")

    def value(self) -> Any:
        return json.loads(self.entry)


class Taken(BaseModel):
    """An entry or a file that `init` imported. `handover.Handed` explains the fields."""

    #: None stands for any index.
    path: tuple[Optional[str], ...]
    hash: str
    source: tuple[str, ...]
    source_hash: str
    readers: list[str]
    guests: list[str] = []
    #: None while its own bytes are in the file.
    cut: Optional[Cut] = None

    def names(self) -> tuple[str, ...]:
        """The keys down to the member, or down to the list."""
        return tuple(map(str, self.path[: (*self.path, None).index(None)]))

    def key(self) -> tuple[object, ...]:
        return (self.path, self.hash if None in self.path else "")


class Lock(BaseModel):
    format: Literal[1]
    files: dict[str, Record] = {}
    taken: dict[str, list[Taken]] = {}
    #: Folders that were there, and empty, before builder wrote in them.
    empty_folders: list[str] = []
    #: The adopted and the approved revision of the team's pack: those of a locked install.
    pack: list[tuple[Commit, Commit]] = []

    def text(self) -> str | None:
        """None for a lock that has nothing to say."""
        if not (self.files or self.empty_folders or self.taken or self.pack):
            return None
        fields = self.model_dump(mode="json", exclude_defaults=True)
        if self.pack:  # the commit gate reads this key
            fields.setdefault("files", {})
        return Layout(is_ascii=True).written(json.loads(json.dumps(fields, sort_keys=True))) + "\n"


def of_value(value: object) -> str:
    return of_text(json.dumps(value, sort_keys=True, default=str))


def _joined(first: Lock, second: Lock) -> Lock:
    """What either side of a merge owned is builder's."""
    first.pack = sorted({*first.pack, *second.pack})
    for name, other in second.files.items():
        record = first.files.setdefault(name, other)
        record.entries = [*record.entries, *other.entries]
        record.their_hash = other.hash
        record.containers = sorted({*record.containers, *other.containers})
    for name, others in second.taken.items():
        both = sorted([*first.taken.get(name, []), *others], key=lambda one: one.cut is not None)
        first.taken[name] = list({one.key(): one for one in both}.values())
    return first


def parse(name: str, text: str | None) -> Lock:
    if text is None:
        return Lock(format=1)
    try:
        if CONFLICT.search(text):
            sides = (jsonc.loads(CONFLICT.sub(side, text)) for side in (r"\1", r"\2"))
            return _joined(*map(Lock.model_validate, sides))
        return Lock.model_validate(jsonc.loads(text))
    except (ValueError, RecursionError) as error:
        raise BuilderError(
            f"{name} is damaged, or a newer builder wrote it.",
            "Restore it from git, or update builder.",
        ) from error
