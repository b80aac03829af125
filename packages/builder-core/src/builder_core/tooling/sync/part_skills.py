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
            is_private = skill.is_private or out.spec.generated == "ignored"
            for inside, content in skill.files.items():
                out.file(f"{folder}/{inside}", *content).is_private = is_private
            if is_private:  # so a new skill changes no tracked file
                out.file(f"{folder}/.gitignore", "*\n").is_private = True
