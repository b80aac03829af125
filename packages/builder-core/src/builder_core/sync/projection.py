"""Collects what each part of the setup wants in each file."""

from __future__ import annotations

from collections.abc import Mapping

from builder_core.errors import BuilderError
from builder_core.sync import places, sources
from builder_core.sync.imported import Imported
from builder_core.sync.lock import Record
from builder_core.sync.places import Content
from builder_core.sync.sources import Setup
from builder_core.sync.wants import Drift, Kind, Note, Want


class Projection:
    def __init__(
        self, root: str, setup: Setup, owned: Mapping[str, Record], renews: bool = False
    ) -> None:
        #: Replace a file of an earlier release that would pass the check.
        self.renews = renews
        self.root, self.setup, self.spec = root, setup, setup.spec
        #: What builder has in each file now, by its real name.
        self.owned = owned
        self.surfaces = sources.surfaces(setup.spec)
        #: By the real name of each file.
        self.wants: dict[str, Want] = {}
        self.notes: list[Note] = []
        self.faults: list[Drift] = []
        #: Paths that git must ignore, whether they exist or not.
        self.ignored: list[str] = []
        #: The harnesses on which builder's hook holds a permission.
        self.held_on: set[str] = set()
        #: The files with entries that `init` handed over, by the real name of each.
        self.imported: Mapping[str, Imported] = {}

    def stands(self, harness: str, *source: str) -> bool:
        """Whether an imported entry still gives the harness this field of builder.json."""
        standing = (taken for one in self.imported.values() for taken in one.standing())
        return any(taken.source == source and harness in taken.readers for taken in standing)

    def text(self, name: str) -> str:
        """A harness's file, without the imported entries that this sync cuts out."""
        found = self.imported.get(places.real_name(self.root, name))
        return found.text if found else places.text(self.root, name) or ""

    def want(self, name: str, kind: Kind) -> Want:
        found = self.wants.setdefault(places.real_name(self.root, name), Want(kind))
        if found.kind != kind:
            raise BuilderError(f"{name} is a link to a file of another kind.", "Remove the link.")
        return found

    def file(self, name: str, text: str, is_executable: bool = False) -> Want:
        want = self.want(name, "file")
        want.body, want.is_executable = text, is_executable
        return want

    def folder(self, name: str, contents: Mapping[str, Content], is_private: bool) -> None:
        """A private folder ignores itself in git, so a new one changes no tracked file."""
        ignore = {".gitignore": Content("*\n")} if is_private else {}
        for inside, content in {**contents, **ignore}.items():
            self.file(f"{name}/{inside}", *content).is_private = is_private

    def note(self, harness: str | None, text: str) -> None:
        self.notes.append(Note(harness, text))
