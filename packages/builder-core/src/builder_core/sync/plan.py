"""Each change that a sync needs. To make a plan writes nothing."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from builder_core.errors import BuilderError
from builder_core.sync import ignoring, imported, lock, places
from builder_core.sync.edits import file
from builder_core.sync.edits.file import Edit
from builder_core.sync.lock import Lock, Record
from builder_core.sync.parts import bootstrap, copies, guidance, hooks, pages, permissions, servers
from builder_core.sync.places import Content
from builder_core.sync.projection import Projection
from builder_core.sync.sources import Setup
from builder_core.sync.wants import MERGE_CONFLICT, OVERRIDDEN, Drift, Note, Want

_PARTS = (
    guidance.project,
    servers.project,
    copies.project_pack,
    bootstrap.project,
    permissions.project,
    hooks.project,
    copies.project_skills,
    pages.project,
)
_FIXES = {
    "malformed": "Correct the malformed file.",
    "conflict": "For a conflict, your own entry or file has that name and differs. "
    "Rename or remove it, or the one in builder.json.",
    "script-gone": "Restore the script, or remove its hook from builder.json.",
    "hand-edited": "Move each hand edit to builder.json or its sources. --force overwrites it.",
}
_AFTER_A_MERGE = (
    "Where builder's entries are in conflict, keep either side. Then run `builder sync`: it "
    f"writes them again, and it merges {lock.SHARED} itself."
)
NEEDS_THE_PERSON = tuple(_FIXES)
#: Gets an edit, and whether git ignores its file. True leaves that file as it is.
Skip = Callable[[Edit, bool], bool]


@dataclass
class Plan:
    #: The files that change, the locks last.
    changes: list[Edit] = field(default_factory=list)
    skipped: list[Edit] = field(default_factory=list)
    drifts: list[Drift] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    #: Folders that stay when they become empty.
    empty_folders: list[str] = field(default_factory=list)
    owns_nothing: bool = False
    #: The pack's revisions that gave the committed files, if one of those files differs now.
    written_from: list[tuple[str, str]] = field(default_factory=list)

    def refusal(self, force: bool = False) -> BuilderError | None:
        states = [state for state in _FIXES if not (force and state == "hand-edited")]
        found = [drift for drift in self.drifts if drift.state in states]
        if not found:
            return None
        lines = "".join(f"\n  {drift.text()}" for drift in found)
        fixes = (_AFTER_A_MERGE if d.detail == MERGE_CONFLICT else _FIXES[d.state] for d in found)
        return BuilderError(f"Nothing was written.{lines}", "\n".join(dict.fromkeys(fixes)))


def _empty_folder_above(root: str, name: str) -> list[str]:
    while name := os.path.dirname(name):
        if os.path.isdir(folder := os.path.join(root, name)):
            return [] if os.listdir(folder) else [name]
    return []


def _lock_edit(root: str, name: str, old: Lock, new: Lock) -> list[Edit]:
    text, now = new.text(), places.text(root, name)
    is_same = text == old.text() and (text is None) == (now is None)
    if is_same and not lock.CONFLICT.search(now or ""):
        return []
    content = None if text is None else Content(text)
    return [Edit(places.real_name(root, name), places.read(root, name), content, None, [])]


def _wants(out: Projection, records: dict[str, Record], plan: Plan) -> dict[str, Want]:
    for part in _PARTS:
        part(out)
    ignoring.project(out, records)
    plan.notes += out.notes
    plan.drifts += out.faults
    return out.wants


def _locks(root: str) -> list[Lock]:
    return [lock.parse(name, places.text(root, name)) for name in (lock.SHARED, lock.LOCAL)]


def _records(root: str, shared: Lock, local: Lock) -> dict[str, Record]:
    listed = {**local.files, **shared.files}
    return {places.real_name(root, name): record for name, record in listed.items()}


def records(root: str) -> dict[str, Record]:
    """What builder owns now, by the real name of each file."""
    return _records(root, *_locks(root))


def _note_overrides(edit: Edit, plan: Plan) -> None:
    for drift in [drift for drift in edit.drifts if drift.state == OVERRIDDEN]:
        edit.drifts.remove(drift)
        said = f"Your own {drift.detail} in {edit.name} wins over the pack's."
        plan.notes.append(Note(None, said))


def _note_revisions(
    plan: Plan, revisions: tuple[str, str], old: Lock, new: Lock, moves: bool
) -> None:
    """Without `moves`, a revision that changes only ignored files leaves the lock as it is."""
    changed, skipped = ({edit.name for edit in some} for some in (plan.changes, plan.skipped))
    new.pack = old.pack
    if moves or changed & {*old.files, *new.files}:
        new.pack = sorted({revisions, *(old.pack if skipped & {*old.files} else ())})
    if (changed | skipped) & {*old.files, *new.files}:
        plan.written_from = old.pack


def make(
    root: str,
    setup: Setup | None,
    skip: Skip | None = None,
    *,
    keeps_shared_lock: bool = False,
    renews: bool = False,
) -> Plan:
    """With no setup, the plan retracts all that builder owns."""
    shared, local = _locks(root)
    records = _records(root, shared, local)
    plan = Plan(empty_folders=list(local.empty_folders))
    taken = imported.load(
        root, setup.spec if setup else None, {**local.taken, **shared.taken}, records
    )
    wants = {}
    if setup:
        out = Projection(root, setup, records, renews)
        out.imported = taken
        wants = _wants(out, records, plan)
    names = [*wants, *taken]
    ignored = ignoring.by_the_person(root, [*names, lock.SHARED], records) if names else set()
    new_shared, new_local = Lock(format=1), Lock(format=1)
    unlisted: set[str] = set()  # git would see these, because `.gitignore` is left alone
    for name in sorted({*names, *records}, key=lambda name: (name != ignoring.NAME, name)):
        record, is_local = records.get(name), name in local.files and name not in shared.files
        want = wants.get(name) or Want((record or taken[name]).kind, is_private=is_local)
        if name in taken:
            edit, kept = taken[name].edit(want)
        else:
            edit, kept = file.edit(name, places.read(root, name), record, want), []
        _note_overrides(edit, plan)
        is_private = want.is_private or name in ignored
        is_ignored = is_private and name not in shared.files
        is_changed = edit.drifts or edit.record != record or (record and is_private != is_local)
        if skip and is_changed and (name in unlisted or skip(edit, is_ignored)):
            unlisted |= ignoring.unlisted(root, wants) - ignored if name == ignoring.NAME else set()
            plan.skipped += [edit] if edit.drifts else []
            is_private, kept = is_local, taken[name].recorded if name in taken else []
        else:
            record = edit.record
            plan.drifts += edit.drifts
            plan.changes += [edit] if edit.new != edit.old else []
            plan.empty_folders += _empty_folder_above(root, name) if record else []
        if record:
            (new_local if is_private else new_shared).files[name] = record
        if kept:
            (new_local if is_private or name in ignored else new_shared).taken[name] = kept
    if setup and setup.revisions:
        _note_revisions(plan, setup.revisions, shared, new_shared, setup.moves_lock)
    new_local.empty_folders = plan.empty_folders = sorted({*plan.empty_folders})
    plan.owns_nothing = not any(one.files or one.taken for one in (new_shared, new_local))
    if plan.owns_nothing:
        new_local.empty_folders = []
    if new_shared.files and lock.SHARED in ignored:
        plan.notes.append(Note(None, f"git ignores {lock.SHARED}. A teammate's sync needs it."))
    locks = [] if keeps_shared_lock else _lock_edit(root, lock.SHARED, shared, new_shared)
    locks += _lock_edit(root, lock.LOCAL, local, new_local)
    if not plan.drifts:
        plan.drifts += [Drift("stale", edit.name) for edit in locks]
    plan.changes += locks
    return plan
