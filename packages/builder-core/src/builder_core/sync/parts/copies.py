"""The folders that sync copies: each skill, because some harnesses follow no link, and the pack."""

from __future__ import annotations

import os
from collections.abc import Sequence

from builder_core.config import PACK
from builder_core.sync import ignoring, places
from builder_core.sync.projection import Projection
from builder_core.sync.sources import Skill


def _exposed(out: Projection) -> set[str]:
    """The copies that git would commit, of files that it ignores in a skill, such as a key."""
    copies = []
    for name, skill in out.setup.skills.items() if out.spec.generated != "ignored" else ():
        source = os.path.relpath(skill.folder, out.root)
        for file in () if skill.is_private else skill.files.keys() - {"SKILL.md"}:
            for surface in out.surfaces.values():
                copy = places.real_name(out.root, f"{surface.skills}/{name}/{file}")
                copies.append((copy, f"{source}/{file}", f"{source}/SKILL.md"))
    names = {name for row in copies for name in row}
    ignored = ignoring.by_the_person(out.root, names, out.owned) if names else set()
    return {copy for copy, file, page in copies if ignored & {copy, file, page} == {file}}


def _loads(out: Projection, folders: Sequence[str], name: str, skill: Skill) -> bool:
    """Whether one of these folders holds the skill's source."""
    sources = (skill.folder, *skill.namesakes)
    return any(places.are_one(out.root, f"{top}/{name}", one) for top in folders for one in sources)


def project_skills(out: Projection) -> None:
    for surface in out.surfaces.values():
        for name, skill in out.setup.skills.items():
            folder = f"{surface.skills}/{name}"
            if _loads(out, [surface.skills], name, skill):
                continue
            page = places.real_name(out.root, f"{folder}/SKILL.md")
            # A copy from an earlier release stays, so an upgrade of builder makes no drift.
            if page not in out.owned and _loads(out, surface.other_skills, name, skill):
                continue
            if skill.is_private and page not in out.owned and places.read(out.root, page):
                out.note(None, f"Your own {folder} wins over the pack's skill.")
                continue
            out.folder(folder, skill.files, skill.is_private or out.spec.generated == "ignored")
    for copy in sorted(_exposed(out)):
        out.wants.pop(copy, None)
        out.note(None, f"{copy} is left out: git ignores its source, but would commit it.")


def project_pack(out: Projection) -> None:
    for text in out.setup.pack_notes:
        out.note(None, text)
    if out.setup.pack_files:
        out.folder(PACK, out.setup.pack_files, is_private=True)
