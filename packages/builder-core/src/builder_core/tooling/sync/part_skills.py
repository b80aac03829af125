"""A copy of each skill in each harness's folder. Some harnesses do not follow a link."""

from __future__ import annotations

from builder_core.tooling.sync import places
from builder_core.tooling.sync.projection import Projection


def project(out: Projection) -> None:
    for surface in out.surfaces.values():
        for name, skill in out.setup.skills.items():
            folder = f"{surface.skills}/{name}"
            if places.are_one(out.root, folder, skill.folder):
                continue
            page = places.real_name(out.root, f"{folder}/SKILL.md")
            if skill.is_private and page not in out.owned and places.read(out.root, page):
                out.note(None, f"Your own {folder} wins over the pack's skill.")
                continue
            out.folder(folder, skill.files, skill.is_private or out.spec.generated == "ignored")
