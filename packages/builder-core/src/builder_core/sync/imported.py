"""What one sync does with the imported entries of a file. It writes nothing."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from builder_core.sync import handover, lock, places
from builder_core.sync.edits import cuts, file
from builder_core.sync.edits.file import Edit
from builder_core.sync.lock import Cut, Record, Taken
from builder_core.sync.places import Content
from builder_core.sync.spec import Spec
from builder_core.sync.wants import Drift, Kind, Want


class Imported:
    def __init__(self, root: str, name: str, record: Record | None, spec: Spec | None) -> None:
        self.name, self.record, self.old = name, record, places.read(root, name)
        self.kind: Kind = "toml" if name.endswith(".toml") else "json"
        self.fields = handover.fields(spec) if spec else {}
        self.harnesses = set(spec.harnesses if spec else ())
        self.is_removal = spec is None
        #: As the lock has them, and as they are now. The last cut is the last one.
        self.recorded: list[Taken] = []
        self.taken: list[Taken] = []
        is_part = record is not None and record.kind != "file"
        own = file.edit(name, self.old, record, Want(record.kind)) if record and is_part else None
        content = own.new if own else self.old
        #: The file with none of builder's own entries.
        self.bare = content.text if content else ""

    def _hash(self, taken: Taken) -> str | None:
        if not taken.path:
            return lock.of_text(self.old.text) if self.old else None
        place = cuts.find(self.name, self.bare, taken)
        return lock.of_value(cuts.value_at(self.name, self.bare, place)) if place else None

    def load(self, recorded: list[Taken], waiting: list[Taken]) -> None:
        self.recorded = recorded
        known = {taken.key() for taken in recorded}
        with suppress(ValueError):  # the edit of that file names the fault
            for taken in recorded:
                now = self._hash(taken) if taken.path else None
                is_back = now == taken.hash  # as after a checkout of this file alone
                if now or taken.cut or not taken.path:
                    self.taken.append(taken.model_copy(update={"cut": None} if is_back else {}))
            self.taken += [
                taken
                for taken in waiting
                if taken.key() not in known
                and handover.source_hash(self.fields, taken.source)
                and self._is_read(taken)
                and self._hash(taken) == taken.hash
            ]

    def _is_read(self, taken: Taken) -> bool:
        return not self.harnesses.isdisjoint(taken.readers)

    def _is_outdated(self, taken: Taken) -> bool:
        now = handover.source_hash(self.fields, taken.source)
        has_guest = not self.harnesses.isdisjoint(taken.guests)
        return self._is_read(taken) and (now != taken.source_hash or has_guest)

    def standing(self) -> list[Taken]:
        return [taken for taken in self.taken if not taken.cut and not self._is_outdated(taken)]

    @cached_property
    def text(self) -> str:
        """The person's part of the file, without what this sync cuts out."""
        text = self.bare
        for taken in self.taken:
            if taken.path and not taken.cut and self._is_outdated(taken):
                with suppress(ValueError):  # the edit of that file names the fault
                    text = cuts.without(self.name, text, taken)
        return text

    def _whole(self, taken: Taken, want: Want) -> tuple[Edit, list[Taken]]:
        old, record = self.old, self.record
        # With another source in builder.json, this file can be that source.
        is_ours = self._is_read(taken) and not self._is_outdated(taken)
        if want.body is None and not is_ours and taken.cut:
            edit = file.edit(self.name, old, record, want)
            new = Content(taken.cut.removed(), taken.cut.is_executable)
            if new != old and (record or old is None):
                drifts = edit.drifts or [Drift("orphaned", self.name)]
                return Edit(self.name, old, new, None, drifts), []
        if want.body is None and (record is None or not is_ours):
            return Edit(self.name, old, old, None, []), [taken] if taken.cut and is_ours else []
        if record is None and old and not taken.cut:
            is_same = lock.of_text(old.text) == taken.hash
            record = file.of_whole(self.name, old.text) if is_same else Record(kind="file")
        edit = file.edit(self.name, old, record, want)
        if old and edit.new != old and not taken.cut:
            was = Cut.of(old.text, is_executable=old.is_executable)
            taken = taken.model_copy(update={"cut": was})
        return edit, [taken]

    def _must_go(self, taken: Taken, value: Any, want: Want) -> bool:
        same = [entry for entry in want.entries if entry.path == taken.path and not entry.mark]
        return bool(same[0].clash(self.name, value)) if same else self._is_outdated(taken)

    def _entries(self, want: Want) -> tuple[Edit, list[Taken]]:
        text, drifts, after = self.bare, [], list(self.taken)
        wanted = {entry.path for entry in want.entries}
        for taken in reversed(self.taken):
            is_ours = self._is_read(taken) or taken.path in wanted
            place = cuts.find(self.name, text, taken)
            label = ".".join(taken.names())
            if taken.cut and not is_ours:
                text = text if place else cuts.put_back(self.name, text, taken, taken.cut)
                drifts.append(Drift("orphaned", self.name, label))
                after[after.index(taken)] = taken.model_copy(update={"cut": None})
            elif place and not taken.cut:
                value = cuts.value_at(self.name, text, place)
                if self._must_go(taken, value, want):
                    text, was = cuts.cut(self.name, text, taken, value)
                    is_same = lock.of_value(value) == taken.hash
                    drifts.append(Drift("stale" if is_same else "hand-edited", self.name, label))
                    after.remove(taken)
                    after.append(taken.model_copy(update={"cut": was}))
        originals = {taken.path: taken.cut.value() for taken in after if taken.cut}
        want.entries = [entry.after(originals.get(entry.path)) for entry in want.entries]
        own = file.edit(self.name, self.old, self.record, want)
        if not drifts:
            return own, after
        drifts += [d for d in own.drifts if d.state in ("stale", "orphaned", "hand-edited")]
        is_executable = bool(self.old and self.old.is_executable)
        edit = file.edit(self.name, Content(text, is_executable), None, want)
        drifts += [drift for drift in edit.drifts if drift.state != "missing"]
        return Edit(self.name, self.old, edit.new, edit.record, drifts), after

    def edit(self, want: Want) -> tuple[Edit, list[Taken]]:
        """With the imported entries after that edit."""
        whole = next((taken for taken in self.taken if not taken.path), None)
        try:
            if whole:
                edit, after = self._whole(whole, replace(want, kind="file"))
            else:
                cuts.value_at(self.name, self.bare, ())  # it must parse
                edit, after = self._entries(want)
        except ValueError as error:
            return file.malformed(self.name, self.old, self.record, error), self.recorded
        return edit, [] if self.is_removal else after


def load(
    root: str, spec: Spec | None, recorded: dict[str, list[Taken]], records: dict[str, Record]
) -> dict[str, Imported]:
    """Each file that has an imported entry, by its real name."""
    waiting, found = handover.waiting(root) if spec else {}, {}
    for listed in sorted({*recorded, *waiting}):
        name = places.real_name(root, listed)
        one = Imported(root, name, records.get(name), spec)
        one.load(recorded.get(listed, []), waiting.get(listed, []))
        if one.recorded or one.taken:
            found[name] = one
    return found
